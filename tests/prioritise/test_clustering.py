import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.geo import METRES_PER_DEGREE, distance_m
from roadtriage_prioritise.clustering import cluster

BLOB = np.array([(0, 0), (40, 0), (0, 40), (40, 40), (20, 70)])


def place(north_east_m, origin=(0.0, 10.0)):
    lat_lon = np.reshape(north_east_m, (-1, 2)) / METRES_PER_DEGREE + origin
    return np.column_stack([lat_lon[:, 0], (lat_lon[:, 1] + 180) % 360 - 180])


def widest_m(lat_lon, labels):
    members = (lat_lon[labels == label] for label in np.unique(labels))
    return max(distance_m(points[:, None], points[None]).max() for points in members)


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


@pytest.mark.parametrize(
    ("points_m", "expected"),
    [
        pytest.param([], [], id="none"),
        pytest.param([(0, 0)], [[0]], id="one"),
        pytest.param([(0, 0), (0, 20)], [[0, 1]], id="neighbours"),
        pytest.param([(0, 0), (0, 999)], [[0, 1]], id="just fits"),
        pytest.param([(0, 0), (0, 1001)], [[0], [1]], id="just too wide"),
        pytest.param([(0, 0), (0, 900), (0, 1200)], [[0], [1, 2]], id="nearest first"),
        pytest.param([*BLOB, *BLOB + np.array([900, 0])], [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]], id="two tight groups"),
        pytest.param([*BLOB, *BLOB + np.array([220, 0])], [list(range(10))], id="a slight gap"),
        pytest.param([*BLOB, (700, 0), (5000, 0)], [[0, 1, 2, 3, 4, 5], [6]], id="noise joins where there is room"),
        pytest.param([*BLOB, (1030, 0)], [[0, 1, 2, 3, 4], [5]], id="a tight group is not raided"),
    ],
)
@pytest.mark.parametrize("origin", [(0.0, 10.0), (0.0, 179.9999)])
def test_groups(points_m, expected, origin):
    assert groups(cluster(place(points_m, origin), 1000)) == expected


def test_a_small_group_takes_what_a_full_neighbour_can_spare():
    street = [(0, east) for east in (0, 150, 300, 450, 600, 800, 1300, 1700)]
    assert groups(cluster(place(street), 1000)) == [[0, 1, 2, 3, 4], [5, 6, 7]]


def test_an_unbroken_street_is_cut_into_few_pieces():
    lat_lon = place([(0, east) for east in range(0, 3000, 10)])
    labels = cluster(lat_lon, 1000)
    assert widest_m(lat_lon, labels) <= 1000
    assert np.count_nonzero(np.diff(labels)) == labels.max() <= 5


def test_crowds_at_a_few_coordinates():
    sites = place([(0, 0), (0, 20), (0, 5000)])
    labels = cluster(np.tile(sites, (17_000, 1)), 1000).reshape(-1, 3)
    assert (labels == labels[0]).all()
    assert groups(labels[0]) == [[0, 1], [2]]


def test_a_crowd_within_metres_needs_no_matrix_of_distances():
    assert not cluster(place(np.random.default_rng(0).random((50_000, 2)) * 5), 1000).any()


def test_small_inputs_spare_the_slow_imports():
    script = (
        "import sys, numpy; from roadtriage_prioritise.clustering import cluster;"
        "cluster(numpy.eye(5, 2), 1000); sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@given(st.integers(0, 2**32), st.integers(1, 150), st.sampled_from([5, 100, 1000]), st.sampled_from([1, 25, 250]))
def test_width_holds_and_order_and_repetition_do_not_matter(seed, count, limit_m, grid_m):
    random = np.random.default_rng(seed)
    lat_lon = place(random.integers(0, 20, (count, 2)) * grid_m)  # A grid is full of ties.
    labels = cluster(lat_lon, limit_m)
    assert widest_m(lat_lon, labels) <= limit_m
    assert set(labels) == set(range(labels.max() + 1))
    again = np.concatenate([random.permutation(count), random.integers(0, count, 10)])
    assert (cluster(lat_lon[again], limit_m) == labels[again]).all()


@given(st.integers(0, 2**32))
def test_close_neighbours_stay_together(seed):
    points_m = np.random.default_rng(seed).random((60, 2)) * 4000
    labels = cluster(place([*points_m, *points_m + np.array([12, 16])]), 1000)
    assert (labels[:60] == labels[60:]).all()


def halves(lat_lon):
    if len(lat_lon) <= 500:
        return [lat_lon]
    axis = lat_lon[:, np.ptp(lat_lon, axis=0).argmax()]
    low = axis < (axis.min() + axis.max()) / 2
    return halves(lat_lon[low]) + halves(lat_lon[~low])


@pytest.mark.parametrize("name", ["houston_2014", "houston_2019", "chicago_2018"])
def test_real_requests_make_trips_worth_taking(data, name):
    requests = np.loadtxt(data / "requests" / f"{name}.csv", delimiter=",", skiprows=1, usecols=(3, 4))
    sizes = []
    for lat_lon in halves(np.unique(requests, axis=0)):
        labels = cluster(lat_lon, 1000)
        assert widest_m(lat_lon, labels) <= 1000
        sizes.extend(np.bincount(labels)[labels])
    assert np.mean(np.array(sizes) >= 3) >= 0.85
