import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.geo import centre, distance_m, to_lat_lon, to_metres

positions = st.tuples(st.floats(-90, 90), st.floats(-180, 180)).map(np.array)


@pytest.mark.parametrize(
    ("a", "b", "on_the_ellipsoid_m"),
    [
        ((10, 20), (10, 20), 0),
        ((0, 0), (0.01, 0), 1105.74),
        ((0, 0), (0, 0.01), 1113.19),
        ((60, 0), (60, 0.01), 558.00),
        ((0, 179.995), (0, -179.995), 1113.19),
        ((89.995, 0), (89.995, 180), 1116.93),
    ],
)
def test_distances_are_never_under_and_barely_over(a, b, on_the_ellipsoid_m):
    assert on_the_ellipsoid_m <= distance_m(np.array(a), np.array(b)) <= on_the_ellipsoid_m * 1.011


@given(positions)
def test_metres_lead_back_to_the_same_place(lat_lon):
    assert distance_m(to_lat_lon(to_metres(lat_lon)), lat_lon) < 1e-3


@pytest.mark.parametrize(
    ("points", "expected"),
    [([(29.7, -95.3)], (29.7, -95.3)), ([(1, 5), (3, 5)], (2, 5)), ([(0, 179.9), (0, -179.7)], (0, -179.9))],
)
def test_centre(points, expected):
    assert centre(np.array(points)) == expected
