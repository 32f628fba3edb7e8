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

    partition = _Partition(xyz_m, max_width_m, max_gap_m)
    groups = partition.attach(partition.split(partition.dense_groups()))
    return partition.attach(partition.top_up(groups))[site_of_point]


class _Partition:
    """The steps, over distances that are worked out once. Each takes and returns a label for every site."""

    def __init__(self, xyz_m: Floats, max_width_m: float, max_gap_m: float) -> None:
        from scipy.spatial.distance import cdist

        self.max_width_m, self.max_gap_m = max_width_m, max_gap_m
        self.distances_m: Floats = cdist(xyz_m, xyz_m)
        self.pairs_in_reach = np.nonzero(self.distances_m <= max_width_m)
        self.pair_distances_m = self.distances_m[self.pairs_in_reach]
        # A stop is a chain of close neighbours, which every step moves as one.
        chains = _agglomerate(self.distances_m, "single", SAME_STOP_M)
        too_long = self._spans_m(chains).diagonal() > max_width_m
        self.stops = _dissolve(np.where(too_long[chains], -1, chains))

    def dense_groups(self) -> Ints:
        """HDBSCAN's clusters, and a label of its own for each site that is noise."""
        if len(self.stops) < 2 * MIN_SITES:  # Too few to divide, and the import takes a second.
            return np.arange(len(self.stops))

        from hdbscan import HDBSCAN

        model = HDBSCAN(min_cluster_size=MIN_SITES, min_samples=MIN_SITES - 1, metric="precomputed")
        return _dissolve(model.fit_predict(self.distances_m))

    def split(self, groups: Ints) -> Ints:
        """Cuts each group into compact pieces that fit the limit."""
        group_of_stop = groups[np.unique(self.stops, return_index=True)[1]]
        spans_m = np.where(group_of_stop[:, None] == group_of_stop, self._spans_m(self.stops), 2 * self.max_width_m)
        return _agglomerate(spans_m, "complete", self.max_width_m)[self.stops]

    def attach(self, groups: Ints) -> Ints:
        """Joins groups that fit the limit together, nearest first, where one is small or the gap is slight."""
        sizes = np.bincount(groups)
        fits = self._spans_m(groups) <= self.max_width_m
        gaps_m = np.full(fits.shape, np.inf)
        np.minimum.at(gaps_m.ravel(), self._group_pairs(groups), self.pair_distances_m)
        small = sizes < MIN_SITES
        pairs = np.argwhere(np.triu(fits & ((gaps_m <= self.max_gap_m) | small | small[:, None]), 1))
        owner = np.arange(len(sizes))
        for first, second in pairs[np.argsort(gaps_m[tuple(pairs.T)], kind="stable")].tolist():
            a, b = owner[first], owner[second]
            wanted = gaps_m[first, second] <= self.max_gap_m or min(sizes[a], sizes[b]) < MIN_SITES
            if wanted and a != b and fits[a, b]:
                owner[owner == b] = a
                sizes[a] += sizes[b]
                fits[a] = fits[:, a] = fits[a] & fits[b]
        return renumber(owner)[groups]

    def top_up(self, groups: Ints) -> Ints:
        """Lets a small group that found no room take the nearest stops that others can spare, if that is enough."""
        for group in np.flatnonzero(np.bincount(groups) < MIN_SITES).tolist():
            trial = groups.copy()
            spans_m = self.distances_m[trial == group].max(axis=0, initial=0)
            near = np.flatnonzero((spans_m > 0) & (spans_m <= self.max_width_m) & (trial != group))
            for site in near[np.argsort(spans_m[near], kind="stable")]:
                if self._can_move(site, group, trial):
                    trial[self.stops == self.stops[site]] = group
                    if np.count_nonzero(trial == group) >= MIN_SITES:
                        groups = trial
                        break
        return renumber(groups)

    def _can_move(self, site: int, group: int, groups: Ints) -> bool:
        """Its own group must not become small, nor lose a stop that is right beside the rest."""
        stop, donor = self.stops == self.stops[site], groups == groups[site]
        rest = donor & ~stop
        distances_m = self.distances_m[stop]
        return bool(
            (np.count_nonzero(donor) < MIN_SITES or np.count_nonzero(rest) >= MIN_SITES)
            and distances_m[:, groups == group].max() <= self.max_width_m
            and distances_m[:, rest].min(initial=np.inf) > self.max_gap_m / 2
        )

    def _spans_m(self, groups: Ints) -> Floats:
        """The greatest distance between the sites of each two groups; twice the limit stands for anything over it."""
        sizes = np.bincount(groups)
        pairs = self._group_pairs(groups)
        spans_m = np.zeros(len(sizes) ** 2)
        np.maximum.at(spans_m, pairs, self.pair_distances_m)
        spans_m[np.bincount(pairs) < np.outer(sizes, sizes).ravel()] = 2 * self.max_width_m
        return spans_m.reshape(len(sizes), -1)

    def _group_pairs(self, groups: Ints) -> Ints:
        """For each pair of sites in reach, its flat index in a square matrix of groups."""
        first, second = self.pairs_in_reach
        flat: Ints = groups[first] * (groups.max() + 1) + groups[second]
        return flat


def _agglomerate(distances_m: Floats, method: str, cut_m: float) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(distances_m) == 1:
        return np.zeros(1, dtype=np.intp)
    return renumber(fcluster(linkage(squareform(distances_m, checks=False), method), cut_m, "distance"))


def _dissolve(labels: Ints) -> Ints:
    """Turns each -1 into a group of one."""
    return renumber(np.where(labels < 0, -1 - np.arange(len(labels)), labels))
