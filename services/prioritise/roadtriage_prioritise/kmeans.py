"""The paper's clustering: k-means without the outliers, k by silhouette, and then the outliers by k-NN."""

import numpy as np

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo import to_metres
from roadtriage_prioritise.sites import distinct_sites, renumber

# The paper names these steps but gives no values for them.
OUTLIER_QUANTILE = 0.01
MAX_CLUSTERS = 10
NEIGHBOURS = 5
SILHOUETTE_SAMPLE = 2_000  # The silhouette compares every pair of points.
SEED = 0


def cluster(lat_lon: Floats) -> Ints:
    """A label from 0 to k-1 for each point, whatever their order. A cluster can be of any width."""
    sites, site_of_point = distinct_sites(lat_lon)
    if len(sites) < 3:  # A silhouette needs two clusters, and more points than clusters.
        return np.zeros(len(site_of_point), dtype=np.intp)

    from sklearn.neighbors import KNeighborsClassifier

    xyz_m = to_metres(sites)
    xyz_m -= xyz_m.mean(axis=0)
    low = np.quantile(sites, OUTLIER_QUANTILE, axis=0, method="lower")
    high = np.quantile(sites, 1 - OUTLIER_QUANTILE, axis=0, method="higher")
    outlier = ((sites < low) | (sites > high)).any(axis=1)

    labels = np.zeros(len(sites), dtype=np.intp)
    labels[~outlier] = _best_by_silhouette(xyz_m[~outlier])
    if outlier.any():
        labels[outlier] = (
            KNeighborsClassifier(NEIGHBOURS).fit(xyz_m[~outlier], labels[~outlier]).predict(xyz_m[outlier])
        )
    return renumber(labels)[site_of_point]


def _best_by_silhouette(xyz_m: Floats) -> Ints:
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score

    sample = np.random.default_rng(SEED).permutation(len(xyz_m))[:SILHOUETTE_SAMPLE]
    distances_m = pairwise_distances(xyz_m[sample])

    def silhouette(labels: Ints) -> float:
        if np.ptp(labels[sample]) == 0:  # The sample missed all but one cluster.
            return -1.0
        return float(silhouette_score(distances_m, labels[sample], metric="precomputed"))

    counts = range(2, min(MAX_CLUSTERS, len(xyz_m) - 1) + 1)
    runs: list[Ints] = [KMeans(k, n_init=3, random_state=SEED).fit_predict(xyz_m) for k in counts]
    return max(runs, key=silhouette)
