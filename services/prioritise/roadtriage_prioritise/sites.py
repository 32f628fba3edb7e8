"""Reduces points to their distinct coordinates, so that neither order nor repetition sways a clustering."""

import numpy as np

from roadtriage_core.arrays import Floats, Ints


def distinct_sites(lat_lon: Floats) -> tuple[Floats, Ints]:
    """The distinct coordinates, sorted, and the row of each point among them."""
    # Complex numbers sort as pairs do, and several times faster than rows.
    pairs = np.ascontiguousarray(lat_lon, dtype=np.float64).reshape(-1).view(np.complex128)
    sites, site_of_point = np.unique(pairs, return_inverse=True)
    return sites.view(np.float64).reshape(-1, 2), site_of_point


def renumber(labels: Ints) -> Ints:
    """The same groups, as 0 to k-1."""
    return np.unique(labels, return_inverse=True)[1]
