"""Groups defects into clusters that one crew can visit: HDBSCAN, bounded in width, with nothing left as noise."""

import numpy as np

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo import to_metres
from roadtriage_prioritise.sites import distinct_sites, renumber

MIN_SITES = 3
"""A group with fewer distinct coordinates is not worth a trip of its own, and joins another if it can."""
SAME_STOP_M = 30.0
"""Sites this close are repaired at one stop. Only a chain of them that is longer than the limit is ever cut."""
GAP_SHARE = 0.2
"""A gap of up to this share of the limit is no reason to keep two groups apart."""


def cluster(lat_lon: Floats, max_width_m: float) -> Ints:
    """A label from 0 to k-1 for each point, whatever their order. No two in a cluster are over `max_width_m` apart.

    Time and memory grow with the square of the distinct coordinates, unless they all lie close together,
    so pass one partition at a time.
    """
    sites, site_of_point = distinct_sites(lat_lon)
    xyz_m = to_metres(sites)
    max_gap_m = min(max(GAP_SHARE * max_width_m, SAME_STOP_M), max_width_m)
    if len(sites) < 2 or np.linalg.norm(np.ptp(xyz_m, axis=0)) <= max_gap_m:
        return np.zeros(len(site_of_point), dtype=np.intp)

    from scipy.spatial.distance import cdist

    distances_m = cdist(xyz_m, xyz_m)
    stops = _stops(distances_m, max_width_m)
    groups = _split(stops, _dense_groups(distances_m), distances_m, max_width_m)
    return _attach(groups, distances_m, max_width_m, max_gap_m)[site_of_point]


def _stops(distances_m: Floats, max_width_m: float) -> Ints:
    """Chains of close neighbours, which later steps move as one."""
    chains = _agglomerate(distances_m, "single", SAME_STOP_M)
    too_long = ((chains[:, None] == chains) & (distances_m > max_width_m)).any(axis=1)
    return _dissolve(np.where(np.isin(chains, chains[too_long]), -1, chains))


def _dense_groups(distances_m: Floats) -> Ints:
    """HDBSCAN's clusters, and a label of its own for each site that is noise."""
    if len(distances_m) < 2 * MIN_SITES:  # Too few to divide, and the import takes a second.
        return np.arange(len(distances_m))

    from hdbscan import HDBSCAN

    model = HDBSCAN(min_cluster_size=MIN_SITES, min_samples=MIN_SITES - 1, metric="precomputed")
    return _dissolve(model.fit_predict(distances_m))


def _split(stops: Ints, dense_groups: Ints, distances_m: Floats, max_width_m: float) -> Ints:
    """Cuts each dense group into compact pieces that fit the limit, between stops and never through one."""
    group_of_stop = dense_groups[np.unique(stops, return_index=True)[1]]
    farthest_m = _between(stops, distances_m, np.maximum)
    farthest_m[group_of_stop[:, None] != group_of_stop] = 2 * max_width_m
    return _agglomerate(farthest_m, "complete", max_width_m)[stops]


def _attach(groups: Ints, distances_m: Floats, max_width_m: float, max_gap_m: float) -> Ints:
    """Joins groups that fit the limit together, nearest first, where one is small or the gap is slight."""
    gaps_m = _between(groups, distances_m, np.minimum)
    fits = _between(groups, distances_m, np.maximum) <= max_width_m
    pairs = np.argwhere(np.triu(fits, 1))
    pair_gaps_m = gaps_m[pairs[:, 0], pairs[:, 1]]
    order = np.argsort(pair_gaps_m, kind="stable")
    sizes = np.bincount(groups)
    owner = np.arange(len(sizes))
    for (first, second), gap_m in zip(pairs[order].tolist(), pair_gaps_m[order].tolist(), strict=True):
        a, b = owner[first], owner[second]
        if a != b and fits[a, b] and (gap_m <= max_gap_m or min(sizes[a], sizes[b]) < MIN_SITES):
            owner[owner == b] = a
            sizes[a] += sizes[b]
            fits[a] = fits[:, a] = fits[a] & fits[b]
    return renumber(owner)[groups]


def _agglomerate(distances_m: Floats, method: str, cut_m: float) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(distances_m) == 1:
        return np.zeros(1, dtype=np.intp)
    return renumber(fcluster(linkage(squareform(distances_m, checks=False), method), cut_m, "distance"))


def _between(groups: Ints, distances_m: Floats, extreme: np.ufunc) -> Floats:
    """The least or the greatest distance between the sites of each pair of groups."""
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], np.arange(groups.max() + 1))
    for _ in ("rows", "columns"):
        distances_m = extreme.reduceat(distances_m[order], starts).T
    return distances_m


def _dissolve(labels: Ints) -> Ints:
    """Turns each -1 into a group of one."""
    return renumber(np.where(labels < 0, -1 - np.arange(len(labels)), labels))
