import csv
import json
import subprocess
import sys

import pyogrio
import pytest
import shapely
from pyproj import Transformer

from roadtriage_cli.main import main
from roadtriage_dedupe import addressing
from tests.console.calls import decide, defect_of, get, new_defect
from tests.interfaces.support import drop, post_report
from tests.streets.town import DISTRICTS, STREETS, at, load

TABLE = "id,address,created\nA1,150 Elm St,2026-03-02\nA2,oak and third,2026-03-02\nA3,Elm St & Oak St,2026-03-02\n"


@pytest.fixture
def town(server):
    load(server, "streets", STREETS)
    load(server, "districts", DISTRICTS)
    return server


def where(defect):
    return [defect[name] for name in ("street", "segment_id", "address", "district")]


def test_defects_get_their_addresses_from_each_newer_file(server, monkeypatch):
    monkeypatch.setattr(addressing, "DEFECTS_PER_STEP", 2)
    near, repaired, far = (new_defect(server, **at(*it)) for it in ((20, -4), (150, 100), (5000, 0)))
    decide(server, f"defects/{repaired}/close", outcome="repaired")
    assert get(server, "districts/report")["districts"] == []
    load(server, "streets", STREETS)
    load(server, "districts", DISTRICTS)
    assert where(get(server, f"defects/{near}")) == ["Elm St", "Elm-0", "near 120 Elm St", "West End"]
    assert where(get(server, f"defects/{far}")) == [None] * 4
    assert get(server, "changes", limit=500)["events"][-1]["data"]["defect"]["district"] == "West End"
    assert {it["name"] for it in get(server, "clusters")["items"]} == {"Elm St", None}
    assert [it["repaired"] for it in get(server, "districts/report")["districts"]] == [1, 0, 0]

    assert server.admin.put("/api/v1/layers/streets", content=DISTRICTS).status_code == 422
    assert load(server, "streets", STREETS, field="name=OLD")["fields"]["name"] == "OLD"
    load(server, "streets", STREETS.replace(b"OAK ST", b"KING BLVD"))  # The correction is remembered.
    assert get(server, f"defects/{repaired}")["street"] == "KING BLVD"
    server.admin.delete("/api/v1/layers/streets").raise_for_status()
    server.settle()
    assert where(get(server, f"defects/{near}")) == [None, None, None, "West End"]


def test_the_policy_takes_its_road_classes_from_the_streets(town):
    town.admin.put("/api/v1/policy", json={"road_class_uplifts": {"arterial": 1}}).raise_for_status()
    assert [get(town, f"defects/{new_defect(town, **at(50, it))}")["score"] for it in (0, 100)] == [0.6, 1.2]


def test_addresses_wait_for_the_streets_and_doubtful_ones_for_a_person(server):
    drop(server, [("311.csv", TABLE)])
    server.settle()
    assert {it["status"] for it in get(server, "reports")["items"]} == {"needs_location"}
    load(server, "streets", STREETS)
    one, two, three = (get(server, f"reports/A{number}") for number in (1, 2, 3))
    assert (one["geocoded"], two["geocoded"], three["status"]) == ("interpolated", "junction", "needs_location")
    assert "from its address" in one["note"] and get(server, f"defects/{one['defect_ids'][0]}")["street"] == "Elm St"
    assert [it["label"] for it in get(server, "intake/reports/A3/reporter")["candidates"]] == ["Elm St", "Oak St"]
    again = drop(server, [("311.csv", TABLE)])
    assert (again["repeated"], again["changed"]) == (3, 0)


def test_every_way_in_takes_an_address(town):
    by_form = post_report(town.anonymous, path="citizen-reports", address="250 elm").json()["id"]
    by_rest = post_report(town.admin, address="Pine & 1st").json()["id"]
    sent = {"api_key": town.token, "service_code": "pothole", "address_string": "110 Elm Street"}
    by_open311 = town.anonymous.post("/open311/v2/requests.json", data=sent).json()[0]["service_request_id"]
    rows = drop(town, [("a.csv", "address\n130 Elm St\n170 Elm St\n")])
    town.settle()
    assert all(get(town, f"reports/{it}")["geocoded"] for it in (by_form, by_rest, by_open311))
    assert (rows["accepted"], get(town, "defects")["total"]) == (2, 5)


def test_the_service_area_follows_the_files_once_that_is_chosen(town):
    before = town.submit(**at(3000, 0))
    town.admin.patch(
        "/api/v1/configuration", json={"name": "Springfield", "area_follows_layers": True}
    ).raise_for_status()
    statuses = [
        get(town, f"reports/{it}")["status"] for it in (before, town.submit(**at(600, 0)), town.submit(**at(900, 0)))
    ]
    assert statuses == ["unverified", "unverified", "needs_location"]


def test_a_district_filters_lists_maps_and_exports(town):
    west, east = new_defect(town, **at(20, 0)), new_defect(town, **at(180, 0))
    town.admin.post("/api/v1/work-orders", json={"defect_ids": [west]}).raise_for_status()
    for path, expected in {
        "defects": 1,
        "reports": 1,
        "clusters": 1,
        "work-orders": 0,
        "lists/lone-potholes": 1,
    }.items():
        assert get(town, path, district="harbour")["total"] == expected, path
    assert [it[0] for it in get(town, "map/view", district="Harbour")["defects"]] == [east]
    exported = town.admin.get("/api/v1/exports/defects.csv?district=West End").content.decode("utf-8-sig")
    assert [where(row) for row in csv.DictReader(exported.splitlines())] == [where(get(town, f"defects/{west}"))]
    assert town.admin.get("/api/v1/defects?district=Harbor").json()["field"] == "district"


def test_a_councillor_and_a_claim_get_their_answers(town):
    rows = [
        ("B1", 20, "2026-01-01", "2026-01-11"),
        ("B2", 40, "2026-01-05", "2026-03-06"),
        ("B3", 60, "2026-02-01", ""),
    ]
    rows += [("B4", 80, "2025-12-01", "2026-05-01"), ("B5", 180, "2026-03-30", "")]
    table = "".join(f"{name},{at(m, 0)['lat']},{at(m, 0)['lon']},{first},{end}\n" for name, m, first, end in rows)
    drop(town, [("311.csv", f"id,lat,lon,created,closed\n{table}")])
    town.settle()
    report = get(town, "districts/report", since="2026-01-01", until="2026-03-31", district="West End")
    names = ("district", "reported", "repaired", "repaired_late", "median_days_to_repair", "open", "overdue")
    figures = [[it[name] for name in names] for it in report["districts"]]
    assert figures == [["Harbour", 1, 0, 0, None, 1, 0], ["West End", 3, 2, 1, 35, 2, 2]]
    assert [sum(step[name] for step in report["trend"]) for name in ("reported", "repaired")] == [3, 2]

    decide(town, "reports/B3/ruling", ruling="dismissed")
    claim = get(town, "place-history", address="140 Elm St", radius_m=25)
    assert [(it["reports"][0]["id"], it["state"]) for it in claim["defects"]] == [
        ("B1", "repaired"),
        ("B2", "repaired"),
    ]
    assert [(it["id"], it["history"][0]["action"]) for it in claim["other_reports"]] == [("B3", "rule")]


def test_one_search_finds_each_kind(town):
    drop(town, [("311.csv", TABLE)])
    town.settle()
    town.admin.post("/api/v1/work-orders", json={"defect_ids": [defect_id := defect_of(town, "A1")]})
    texts = {" #a1": "report", defect_id: "defect", "W-1": "work_order", "150 elm": "place", "pin": "place"}
    assert {text: get(town, "search", q=text)[0]["kind"] for text in texts} == texts
    assert town.anonymous.get("/api/v1/streets/search?q=oak and 3rd").json()[0]["district"] == "Harbour"


def test_gdal_reads_a_tile_where_the_streets_are(town, tmp_path):
    tile = town.anonymous.get("/api/v1/streets/tiles/12/1240/1520.mvt")
    (path := tmp_path / "12-1240-1520.mvt").write_bytes(tile.content)
    meta, _, wkb, (_, names, _) = pyogrio.raw.read(str(path), "streets")
    to_degrees = Transformer.from_crs(meta["crs"], "EPSG:4326", always_xy=True).transform
    oak = shapely.transform(shapely.from_wkb(wkb[names == "Oak St"]), to_degrees, interleaved=False)
    assert len(set(names)) == 6
    assert shapely.total_bounds(oak) == pytest.approx(
        [*[*at(0, 100).values()][::-1], *[*at(200, 100).values()][::-1]], abs=3e-5
    )
    assert town.anonymous.get(tile.url, headers={"If-None-Match": tile.headers["etag"]}).status_code == 304


def test_gdals_own_client_reads_the_features(town):
    """In a process of its own, since GDAL would keep this one's server from answering."""
    ids = {new_defect(town, **at(it, 0)) for it in (20, 60, 180)}
    script = """if 1:
        import json, sys, pyogrio
        def column(layer, name, **more):
            meta, _, _, values = pyogrio.raw.read(sys.argv[1], layer, PAGE_SIZE=2, **more)
            return values[list(meta["fields"]).index(name)].tolist()
        near = column("defects", "address", bbox=tuple(json.loads(sys.argv[2])))
        print(json.dumps([column("defects", "id"), column("clusters", "name"), column("segments", "street"), near]))
    """
    box = json.dumps([*[*at(0, -10).values()][::-1], *[*at(30, 10).values()][::-1]])
    source = f"OAPIF:{town.url}/api/v1/ogc?api_key={town.key('read')}"
    defects, clusters, segments, near = json.loads(subprocess.check_output([sys.executable, "-c", script, source, box]))
    assert (set(defects), clusters, len(segments), near) == (ids, ["Elm St"], 12, ["near 120 Elm St"])


def test_a_run_uses_the_citys_files(tmp_path, capsys):
    for name, content in {"s.geojson": STREETS, "d.geojson": DISTRICTS, "311.csv": TABLE.encode()}.items():
        (tmp_path / name).write_bytes(content)
    layers = ["--streets", str(tmp_path / "s.geojson"), "--districts", str(tmp_path / "d.geojson")]
    assert main(["run", str(tmp_path / "311.csv"), "--out", str(tmp_path / "out"), *layers]) == 0
    found = [it["properties"] for it in json.loads((tmp_path / "out/defects.geojson").read_text())["features"]]
    assert sorted(it["district"] for it in found) == ["Harbour", "West End"]
    assert "name='FULL_NAME'" in capsys.readouterr().out and "Pine St" in (tmp_path / "out/index.html").read_text()
