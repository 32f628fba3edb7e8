import sqlalchemy as sql

from roadtriage_segment.tables import previews
from tests.console.calls import decide, defect_of, get, north
from tests.imports.calls import counts, defect, send
from tests.painted import photo
from tests.upgrade.write_archive import EXPORTS

CHANGED = {"moved", "placed", "repaired", "classed"}
KEPT = ("id", "state", "damage_class", "lat", "lon", "report_count", "closed_at", "score", "work_order_id")


def holds(new, old):
    """Whether an answer has all that an earlier one had. It may have more fields."""
    if isinstance(old, dict):
        return all(holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_it_opens_whole(upgraded):
    before = upgraded.before
    for name in ("work-orders/w-1", "layers"):
        assert holds(get(upgraded, name), before[name]), name
    assert [it["action"] for it in get(upgraded, "history")] == [it["action"] for it in before["history"]]
    for report in before["reports"]["items"]:
        if report["id"].partition("~")[0] not in CHANGED:
            assert holds(get(upgraded, f"reports/{report['id']}"), report), report["id"]
    changed = {
        name for it in before["reports"]["items"] if it["id"].partition("~")[0] in CHANGED for name in it["defect_ids"]
    }
    for old in before["defects"]["items"]:
        if old["id"] not in changed and old["state"] not in ("merged", "withdrawn"):
            now = get(upgraded, f"defects/{old['id']}")
            assert holds(now, {name: old[name] for name in KEPT}), old["id"]
    assert get(upgraded, "totals")["reconciled"]
    assert upgraded.client(before["key"]).get(get(upgraded, "reports/photo")["photo_url"]).status_code == 200
    status = upgraded.anonymous.post("/api/v1/intake/citizen-reports/status", json={"token": before["token"]})
    assert status.json()["stage"] == "open"


def test_old_previews_are_made_again_with_the_blur(upgraded):
    urls = {it["photo_url"] for it in get(upgraded, "reports")["items"]} - {None}
    assert len(urls) == len(upgraded.rows(sql.select(previews))) > 0
    assert {upgraded.admin.get(url).status_code for url in urls} == {200}


def test_twins_become_one_request_and_no_decision_is_lost(upgraded):
    twins = [it["id"].partition("~")[0] for it in get(upgraded, "reports")["items"] if "~" in it["id"]]
    assert twins == ["1"], "only another table's row is left"
    assert [defect(upgraded, name)["lat"] for name in ("moved", "placed")] == [29.7004, 29.7101]
    assert (defect(upgraded, "classed")["damage_class"], defect(upgraded, "classed")["lat"]) == (
        "alligator_crack",
        29.7304,
    )
    assert (defect(upgraded, "repaired")["state"], defect(upgraded, "repaired")["closed_at"]) == (
        "repaired",
        "2026-03-05T12:00:00Z",
    )
    (twin,) = (it for it in upgraded.before["reports"]["items"] if it["id"].startswith("moved~"))
    assert get(upgraded, f"defects/{twin['defect_ids'][0]}")["id"] == defect(upgraded, "moved")["id"]
    assert defect(upgraded, "old")["first_reported_at"] == get(upgraded, "reports/old")["received_at"]


def test_the_next_import_knows_the_old_rows_and_an_old_ruling_can_be_undone(upgraded):
    assert counts(send(upgraded, EXPORTS[1] + EXPORTS[2])) == {"changed": 2}
    assert defect(upgraded, "shut")["closed_at"] == "2026-03-09T00:00:00Z"
    decide(upgraded, f"decisions/{get(upgraded, 'history', subject_id='lawn')[0]['decision_id']}/undo")
    assert get(upgraded, "reports/lawn")["status"] == "no_road"


def test_old_photos_are_matched_and_labelled(upgraded):
    again = upgraded.submit(photo=photo(1, centre_xy=(480, 510)), **north(1))
    assert defect_of(upgraded, again) == defect_of(upgraded, "photo")
    upgraded.admin.put("/api/v1/labels/view", json={"boxes": []}).raise_for_status()
    assert get(upgraded, "reports/view")["status"] == "no_damage"
