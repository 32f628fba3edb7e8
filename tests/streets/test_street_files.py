import io
import json
import zipfile

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Transformer

from roadtriage_contracts.layers import LayerKind, open_districts, open_network
from roadtriage_core.errors import UserError
from roadtriage_streets.layer_files import fields
from roadtriage_streets.reading_apart import read_apart
from tests.interfaces.support import peer
from tests.streets.town import DISTRICTS, STREETS, collection, feature, street_features

LINE = [(0, 0), (100, 0)]


def saved_as(tmp_path, name, crs="EPSG:2249", without=None):
    """The town as a GIS would save it, in Massachusetts' feet."""
    meta, _, wkb, values = pyogrio.raw.read(STREETS)
    project = Transformer.from_crs("EPSG:4326", crs, always_xy=True).transform
    wkb = shapely.to_wkb(shapely.transform(shapely.from_wkb(wkb), project, interleaved=False))
    pyogrio.raw.write(str(tmp_path / name), wkb, values, meta["fields"], crs=crs, geometry_type="LineString")
    if not name.endswith(".shp"):
        return (tmp_path / name).read_bytes()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for part in (it for it in tmp_path.glob("town.*") if it.suffix != without):
            archive.write(part, f"Export/{part.name.upper()}")
            archive.writestr(f"__MACOSX/Export/._{part.name}", "x")
    return packed.getvalue()


@pytest.mark.parametrize("name", ["town.shp", "town.gpkg", "town.geojson"])
def test_each_format_gives_the_same_streets_in_the_system_that_it_declares(read, tmp_path, name):
    plain, saved = (open_network(read("streets", it).arrays) for it in (STREETS, saved_as(tmp_path, name)))
    assert (saved.ids, saved.names, saved.road_classes) == (plain.ids, plain.names, plain.road_classes)
    assert np.array_equal(saved.ranges, plain.ranges) and plain.ranges[0].tolist() == [101, 199, 100, 198]
    assert np.allclose(saved.lon_lat, plain.lon_lat, atol=2e-5, rtol=0)


def test_a_refusal_says_whether_lines_names_or_the_system_are_missing(read, tmp_path):
    for data, cause in (
        (DISTRICTS, "no lines.*Polygon"),
        (collection([]), "no lines"),
        (collection([feature("LineString", LINE, LANES=2)]), "no names.*'LANES'"),
        (saved_as(tmp_path, "town.shp", without=".prj"), "no coordinate system"),
        ((tmp_path / "town.shp").read_bytes(), "Zip it"),
        (b"PK\3\4 cut short", "cannot be unpacked"),
    ):
        with pytest.raises(UserError, match=cause):
            read("streets", data)


def test_a_person_can_correct_a_field(read):
    assert "ELM ST" in read("streets", STREETS, name="OLD").arrays["names"]
    assert read("streets", STREETS, **{"class": ""}).road_classes == {}
    with pytest.raises(UserError, match="no field 'NEW'"):
        read("streets", STREETS, name="NEW")


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        *((it, "left_from") for it in ("LFROMADD", "L_F_ADD", "FromAddr_L", "LEFT_LOW", "lf_addr", "L_LOW_HN")),
        *((it, "right_to") for it in ("RTOADD", "R_To", "TOADDR", "ToRight", "rt_to_add")),
        *((it, "id") for it in ("SEGMENTID", "CL_ID", "PHYSICALID", "LINEARID")),
        *((it, "name") for it in ("FULLNAME", "STREET_NAM", "St_Label", "ROAD_NAME")),
        ("Potential_L_From", None),
        ("FromNode", None),
    ],
)
def test_a_field_is_known_by_its_words(heading, role):
    chosen = fields.choose(LayerKind.STREETS, {heading: ["Elm", "7"]}, {}, {})
    assert list(chosen.fields) == ([role] if role else [])


def test_a_name_in_parts_is_put_together_once(read):
    parts = {"PRE_DIR": "N", "ST_NAME": "Elm", "ST_TYPE": "St"}
    for given in (parts, parts | {"FULLNAME": "N Elm St"}):
        assert read("streets", collection([feature("LineString", LINE, **given)])).arrays["names"] == ["", "N Elm St"]


def test_without_ids_a_segment_keeps_its_id_in_a_newer_file(read):
    lines = [it | {"properties": {"name": it["properties"]["FULL_NAME"]}} for it in street_features()]
    old, new = (read("streets", collection(it)).arrays["ids"] for it in (lines, lines[:0:-1]))
    assert len(set(old)) == len(lines) and new == old[:0:-1]


def test_real_files(read, data):
    def real(kind, name):
        return read(kind, (data / "streets" / name).read_bytes())

    cambridge = real("streets", "cambridge_centrelines.geojson").reading["fields"]
    assert [cambridge[role] for role in ("id", "name", "left_from", "right_to")] == ["ID", "Street", "L_From", "R_To"]
    assert "The Port" in open_districts(real("districts", "cambridge_neighbourhoods.geojson").arrays).listed
    san_antonio = open_districts(real("districts", "san_antonio_districts.zip").arrays)
    assert san_antonio.listed == [str(number) for number in range(1, 11)]
    assert san_antonio.at(np.array([[29.4260, -98.4861], [31, -98]])) == ["1", None]  # The Alamo.
    assert open_districts(real("districts", "liechtenstein.osm.pbf").arrays).at(np.array([[47.141, 9.521]])) == [
        "Vaduz"
    ]


def test_an_osm_way_is_cut_at_its_junctions(read):
    nodes = (
        "".join(f'<node id="{n}" lat="50" lon="8.00{n}"/>' for n in range(1, 5)) + '<node id="9" lat="50.1" lon="8"/>'
    )
    way = '<way id="{}">{}<tag k="highway" v="residential"/><tag k="name" v="{}"/></way>'.format
    ways = way(7, "".join(f'<nd ref="{n}"/>' for n in range(1, 5)), "A") + way(8, '<nd ref="3"/><nd ref="9"/>', "B")
    arrays = read("streets", f'<osm version="0.6">{nodes}{ways}</osm>'.encode()).arrays
    assert (arrays["ids"], arrays["point_counts"].tolist()) == (["7-1", "7-2", "8-1"], [3, 2, 2])


def test_a_file_cannot_make_the_server_fetch_a_link(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with peer() as other:
        linked = json.loads(STREETS) | {"crs": {"type": "link", "properties": {"href": other.url, "url": other.url}}}
        (tmp_path / "layer").write_text(json.dumps(linked))
        assert read_apart(LayerKind.STREETS, tmp_path / "layer", {}, {}).feature_count == 12
    assert other.seen == []
