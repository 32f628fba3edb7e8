import numpy as np
import pytest

from roadtriage_prioritise.kmeans import cluster

TOWNS = np.array([(29.7, -95.3), (29.9, -95.3), (29.7, -95.6), (30.0, -95.7)])


def towns(each):
    return np.repeat(TOWNS, each, axis=0) + np.random.default_rng(0).normal(0, 0.005, (4 * each, 2))


@pytest.mark.parametrize(
    ("points", "sizes"),
    [([], []), ([(1, 1)], [1]), ([(1, 1), (2, 2)], [2]), ([(1, 1)] * 9, [9]), ([(1, 1), (1, 1.001), (2, 2)], [1, 2])],
)
def test_few_points(points, sizes):
    assert sorted(np.bincount(cluster(np.reshape(points, (-1, 2))))) == sizes


@pytest.mark.parametrize("each", [5, 10_000])
def test_the_silhouette_finds_the_number_of_towns(each):
    labels = cluster(towns(each)).reshape(4, each)
    assert (labels == labels[:, :1]).all()
    assert sorted(labels[:, 0]) == [0, 1, 2, 3]


def test_an_outlier_joins_its_neighbours_without_swaying_the_rest():
    labels = cluster(np.vstack([towns(50), (40, -105)]))
    assert labels.max() == 3
    assert labels[-1] == labels[-2]


def test_order_does_not_matter():
    random = np.random.default_rng(1)
    lat_lon, order = random.random((300, 2)), random.permutation(300)
    assert (cluster(lat_lon[order]) == cluster(lat_lon)[order]).all()
