import bz2
import gzip
import json

import numpy as np
import osmium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_contracts.layers import open_network
from roadtriage_core.errors import UserError
from roadtriage_core.geo import to_lat_lon
from roadtriage_prioritise.surroundings import nearest_roads
from roadtriage_streets.layer_files import features, formats, osm

NODES = '<node id="1" lat="50" lon="8"/><node id="-2" lat="50" lon="8.01"/>'
WAY = '<way id="{}"><nd ref="1"/><nd ref="-2"/><nd ref="77"/><tag k="highway" v="{}"/><tag k="aadt" v="12,500"/></way>'
WAYS = WAY.format(1, "footway") + WAY.format(2, "primary_link")
OSM = f'<?xml version="1.0"?><osm version="0.6">{NODES}{WAYS}</osm>'.encode()
LINE = [[8, 50], [8.01, 50]]


def collection(*shapes, **properties):
    listed = [
        {"type": "Feature", "geometry": {"type": kind, "coordinates": at}, "properties": properties}
        for kind, at in shapes
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed}).encode()


@pytest.mark.parametrize(
    "data",
    [
        OSM,
        b"\xef\xbb\xbf" + OSM,
        bz2.compress(OSM),
        gzip.compress(OSM),
        f'<osm version="0.6">{WAYS}{NODES}</osm>'.encode(),
        collection(("LineString", LINE), highway="primary", aadt=12500),
        collection(("MultiLineString", [[[8, 50, 110], [8.01, 50, 120]]]), Road_Class=" Primary", AADT="12 500"),
    ],
    ids=["xml", "bom", "bzip2", "gzip", "ways first", "geojson", "geojson from a GIS"],
)
def test_every_form_gives_the_same_road(read, data):
    layer = read("roads", data)
    assert (layer.feature_count, layer.road_classes) == (1, {"primary": 1})
    points = np.array([[50.0001, 8.0073], [50.001, 8.005]])
    assert nearest_roads(open_network(layer.arrays), points, 25) == (["primary", ""], [12500, 0])


def test_a_real_extract_reads_the_same_as_xml_and_as_pbf(read, data, tmp_path):
    packed = data / "osm" / "West-Oakland.osm.bz2"
    with osmium.SimpleWriter(tmp_path / "roads.pbf") as writer:
        for element in osmium.FileProcessor(packed):
            writer.add(element)
    xml, pbf = (read("roads", path.read_bytes()) for path in (packed, tmp_path / "roads.pbf"))
    assert xml.road_classes == pbf.road_classes == {"residential": 9, "secondary": 5, "service": 6, "unclassified": 3}
    assert np.array_equal(xml.arrays["lon_lat"], pbf.arrays["lon_lat"])


@pytest.mark.parametrize(
    ("data", "skipped"),
    [
        (b"lat,lon\n50.5,-8.25\n", 0),
        (b"\xef\xbb\xbfCrashes\r\n\r\nStreet;Longitude (WGS 84);LATITUDE\r\nStra\xdfe;-8,25;50,5\r\n;;\r\n", 0),
        (b'note\tlat\tlng\n"two\nlines"\t50.5\t-8.25', 0),
        (b"id,lat,lon\n1,50.5,-8.25\n2,,\n3,0,0\n4,nan,1\n5,95,1\n6", 5),
        (b"lat,lon\n50.5,-8.25\n50,5,-8,25\n", 1),
        (b'lat,lon,note\n1,2,"open\n50.5 N,8.25 W,', 1),
        (collection(("Point", [-8.25, 50.5]), ("LineString", LINE), ("Point", None)), 2),
        (gzip.compress(collection(("MultiPoint", [[-8.25, 50.5]]))), 0),
    ],
)
def test_every_form_gives_the_same_accident(read, data, skipped):
    layer = read("accidents", data)
    assert to_lat_lon(layer.arrays["xyz_m"]).round(6).tolist() == [[50.5, -8.25]]
    assert layer.skipped_count == skipped


@pytest.mark.parametrize(
    ("kind", "data", "cause"),
    [
        ("roads", b"", "empty"),
        ("roads", b"lat,lon\n1,2", "OSM XML"),
        ("roads", OSM[:-30], "not valid OpenStreetMap"),
        ("roads", OSM.replace(b'lat="50"', b'lat="north"'), "not valid OpenStreetMap"),
        ("roads", b'<!DOCTYPE osm [<!ENTITY a "aaaa">]><osm version="0.6">&a;</osm>', "entities"),
        ("roads", b"\0\0\0\x0d\x0a\x09OSMHeader cut short", "not valid OpenStreetMap"),
        ("roads", bz2.compress(OSM)[:-9], "cannot be unpacked"),
        ("roads", collection(("LineString", [[500_000, 5_500_000], [500_100, 5_500_000]])), "WGS 84"),
        ("roads", collection(("LineString", LINE), name="High Street"), "No road has a class"),
        ("roads", collection(("LineString", LINE), highway="a\7"), "not plain text"),
        ("roads", b'{"features": ' + b"[" * 100_000, "not valid GeoJSON"),
        ("roads", b'{"features": [{"a": ', "not valid GeoJSON"),
        ("accidents", b'{"type": "Topology"}', "not valid GeoJSON"),
        ("accidents", b"a,b\n1,2", "lat"),
        ("accidents", b"x,y\n3120040.2,13841753.5", "no usable points"),
        ("accidents", b"lat,lon\n", "no points"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, kind, data, cause):
    with pytest.raises(UserError, match=cause):
        read(kind, data)


@pytest.mark.parametrize(
    ("module", "limit", "data"),
    [
        (formats, "MAX_FILE_BYTES", bz2.compress(OSM)),
        (features, "MAX_FEATURES", collection(*[("LineString", LINE)] * 2, highway="a")),
        (features, "MAX_POINTS", OSM),
        (osm, "MAX_ELEMENTS", OSM),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_enforced(read, monkeypatch, module, limit, data):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UserError, match=r"over|limit"):
        read("roads", data)


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=8,
)


@given(st.sampled_from(["Point", "LineString", "MultiLineString", "Polygon"]), JSON, JSON)
def test_one_odd_feature_does_not_cost_the_rest(read, shape, coordinates, traffic):
    layer = read("roads", collection(("LineString", LINE), (shape, coordinates), highway="a", aadt=traffic))
    assert layer.feature_count >= 1
    assert np.isfinite(layer.arrays["lon_lat"]).all()
    assert np.isfinite(layer.arrays["vehicles_per_day"]).all()


def test_geojson_is_read_whatever_the_order_of_its_keys(read):
    road = {
        "properties": {"class": "a", "features": [], "aadt": float("nan"), "id": 2**64},
        "geometry": {"coordinates": LINE, "type": "LineString"},
        "type": "Feature",
    }
    for document in ({"features": [road], "bbox": [1], "type": "FeatureCollection"}, road):
        assert read("roads", b"\xef\xbb\xbf" + json.dumps(document).encode()).road_classes == {"a": 1}
