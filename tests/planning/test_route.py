from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.geo import distance_m
from roadtriage_dispatch.route import visiting_order


def length_m(lat_lon, orders):
    return distance_m(lat_lon[orders[..., :-1]], lat_lon[orders[..., 1:]]).sum(axis=-1)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=30))
def test_every_point_is_visited_once(steps):
    assert sorted(visiting_order(50 + np.array(steps) / 1000)) == list(range(len(steps)))


@pytest.mark.parametrize("lon", [10, 179.999])
def test_a_street_is_driven_from_end_to_end(lon):
    steps = np.random.default_rng(0).permutation(20)
    lat_lon = np.column_stack([np.full(20, 40.0), (lon + steps / 5000 + 180) % 360 - 180])
    assert steps[visiting_order(lat_lon)].tolist() in (list(range(20)), list(range(19, -1, -1)))


def test_paths_are_near_the_shortest():
    every_order = np.array(list(permutations(range(7))))
    ratios = [
        length_m(lat_lon, visiting_order(lat_lon)) / length_m(lat_lon, every_order).min()
        for lat_lon in 50 + np.random.default_rng(0).uniform(0, 0.008, (40, 7, 2))
    ]
    assert np.mean(ratios) < 1.01
    assert max(ratios) < 1.15
