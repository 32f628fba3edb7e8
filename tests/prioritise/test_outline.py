import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.geo import METRES_PER_DEGREE
from roadtriage_prioritise.outline import outline

ORIGINS = [(29.7, -95.3), (-16.8, 179.9999), (69.6, 18.9)]


def ring_m(points_m, origin):
    """The outline of points given in metres east and north, in those same metres."""
    scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(origin[0])), 1])
    lon_lat = (np.array(points_m) / scale + origin[::-1] + 180) % 360 - 180
    ring = outline(lon_lat[:, ::-1])
    assert ring[0] == ring[-1]
    assert len(set(ring)) == len(ring) - 1
    assert all(value == round(value, 6) for corner in ring for value in corner)
    assert np.ptp(ring, axis=0).max() < 0.1
    return ((np.array(ring) - origin[::-1] + 180) % 360 - 180) * scale


def cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


@pytest.mark.parametrize(
    ("points_m", "hull_m2", "perimeter_m"),
    [
        ([(0, 0)], 0, 0),
        ([(0, 0)] * 3, 0, 0),
        ([(0, 0), (600, 800)], 0, 2000),
        ([(0, 0), (300, 400), (600, 800)], 0, 2000),
        ([(0, 0), (400, 0), (0, 300), (50, 50)], 60_000, 1200),
    ],
)
@pytest.mark.parametrize("origin", ORIGINS)
def test_the_ring_is_counter_clockwise_with_the_area_of_the_padded_hull(points_m, hull_m2, perimeter_m, origin):
    ring = ring_m(points_m, origin)
    assert cross(ring[:-1], ring[1:]).sum() / 2 == pytest.approx(hull_m2 + 15 * perimeter_m + np.pi * 15**2, rel=0.05)


@given(st.lists(st.tuples(st.floats(-500, 500), st.floats(-500, 500)), min_size=1), st.sampled_from(ORIGINS))
def test_every_point_is_well_inside(points_m, origin):
    ring = ring_m(points_m, origin)
    sides = np.diff(ring, axis=0)
    offsets = np.array(points_m)[:, None] - ring[:-1]
    # Rounding tilts a short side, which counts for more the farther along it a point lies.
    slack_m = 1 + 0.2 * np.linalg.norm(offsets, axis=-1) / np.linalg.norm(sides, axis=-1)
    assert (cross(sides, offsets) / np.linalg.norm(sides, axis=-1) > 15 - slack_m).all()


def test_the_pole_stays_on_the_map():
    assert np.abs(outline(np.array([(90.0, 0.0)]))).max() == 90
