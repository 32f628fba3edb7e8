import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.addresses import measure
from roadtriage_contracts.layers import open_network
from roadtriage_core.geo import camera
from roadtriage_core.geo.addresses.describing import describe
from roadtriage_core.geo.addresses.geocoder import Geocoder
from roadtriage_streets.layer_files.reader import read_layer
from tests.streets.town import ORIGIN, at, collection, feature, street_features

MORE = [
    feature("LineString", [(0, 200), (0, 600), (200, 600), (200, 200)], FULL_NAME="Massachusetts Cres", SEG_ID="m"),
    feature("LineString", [(900, 0), (990, 0)], FULL_NAME="Elm Pl", SEG_ID="p", L_F_ADD=101, L_T_ADD=109),
]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    (path := tmp_path_factory.mktemp("town") / "streets").write_bytes(collection(street_features() + MORE))
    return open_network(read_layer("streets", path).arrays)


@pytest.fixture(scope="module")
def geocoder(town):
    return Geocoder(town)


def metres(place):
    return camera.offset_m(ORIGIN, place.lat, place.lon)


@pytest.mark.parametrize(
    ("text", "expected_m", "precision"),
    [
        *(
            (text, 200 + 100j, "junction")
            for text in (
                "Oak St & 3rd Ave",
                "oak and third",
                "THIRD AVENUE/OAK STREET",
                "corner of Oak St. at 3rd, Springfield, MA 01101",
                "oak and thrid springfield",
                "Oka Stret & 3 Ave",
            )
        ),
        ("mass cres and 1st", 200j, "junction"),
        *((it, 50, "interpolated") for it in ("150 Elm St", "near 150A elm street apt 3", "Elm St 150", "150 elm")),
        ("250 Elm St Springfield MA", 150, "interpolated"),
        ("305 Elm St", 200, "block"),
        ("Pine St between 1st Ave and 2nd Ave", 50 + 200j, "block"),
        ("Elm Place", 945, "street"),
    ],
)
def test_an_address_is_placed_as_people_type_it(geocoder, text, expected_m, precision):
    place = geocoder.locate(text, city_name="City of Springfield").place
    assert abs(metres(place) - expected_m) < 3 and place.precision == precision


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("", []),
        ("12 Nowhere Rd", []),
        ("105 Elm", ["105 Elm Pl", "105 Elm St"]),
        ("900 Elm St", ["Elm St"]),
        ("150 Elm Ave", ["150 Elm St"]),
        ("150 Elm Hill Rd", []),
        ("150 Elm St, Shelbyville", ["150 Elm St"]),
        ("Elm St & Oak St", ["Elm St", "Oak St"]),
        ("Oak St & 4th Ave", ["Oak St"]),
        ("Pine St & Massachusetts Cres", ["Pine St & Massachusetts Cres"] * 2),
        ("Massachusetts Crescent", ["Massachusetts Cres"]),
    ],
)
def test_a_doubtful_address_only_gives_candidates(geocoder, text, offered):
    place, candidates = geocoder.locate(text, city_name="Springfield")
    assert place is None and sorted(it.label for it in candidates)[: len(offered) or None] == offered


def test_a_search_finishes_the_last_word(geocoder):
    assert [it.label for it in geocoder.search("pi")] == ["Pine St"]
    assert [it.label for it in geocoder.search("250 el")] == ["250 Elm St"]


def test_a_position_is_described_by_its_side_of_the_street_or_not_at_all(town):
    points = np.array([[*at(*it).values()] for it in ((20, 6), (20, -6), (150, 104), (50, 50), (0, 90_000))])
    assert describe(town, points) == [
        ("Elm St", "Elm-0", "near 121 Elm St"),
        ("Elm St", "Elm-0", "near 120 Elm St"),
        ("Oak St", "Oak-1", "Oak St between 2nd Ave and 3rd Ave"),
        (None, None, None),
        (None, None, None),
    ]


@given(st.integers(12, 88), st.integers(0, 1), st.sampled_from([0, 100]), st.sampled_from([-5, 5]))
def test_a_description_leads_back_to_its_block(town, geocoder, along_m, block, north_m, side_m):
    (described,) = describe(town, np.array([[*at(100 * block + along_m, north_m + side_m).values()]]))
    place = geocoder.locate(described.address).place
    assert abs(metres(place) - complex(100 * block + along_m, north_m)) <= place.accuracy_m


@given(
    st.text() | st.lists(st.sampled_from(["elm", "st", "&", ",", "1", "n", "between", "and", "#", "("])).map(" ".join)
)
def test_any_text_gets_an_answer(geocoder, text):
    assert all(abs(metres(place)) < 2000 for place in geocoder.search(text))


def test_cambridge(data):
    streets = open_network(read_layer("streets", data / "streets" / "cambridge_centrelines.geojson").arrays)
    found = measure(streets, "Cambridge", 300, seed=1)
    assert found.within_40_m >= 0.92 and found.over_150_m < 0.01 and found.right_street_mid_block >= 0.97
