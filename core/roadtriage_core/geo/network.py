"""A city's streets, as segments that run from one junction to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from pyproj import Proj

from roadtriage_core.arrays import Floats, Ints

SAME_NODE_M = 1.0
MAJOR_CLASSES = ("motorway", "trunk", "primary", "secondary", "arterial", "highway", "freeway", "interstate")
MAJOR_WEIGHT = 10
MAIN_ROADS_FROM = 0.75


class Nearest(NamedTuple):
    segment: Ints
    """-1 where there is none."""
    distance_m: Floats


@dataclass(frozen=True, eq=False)
class Network:
    """All but `lon_lat`, `names` and the houses have one entry for each segment."""

    lon_lat: Floats
    """The points of all segments, one after the other."""
    point_counts: Ints
    ids: list[str]
    street: Ints
    """An index into `names`, whose first is empty."""
    names: list[str]
    road_classes: list[str]
    vehicles_per_day: Floats
    width_m: Floats
    """0 where it is unknown, as in `vehicles_per_day` and `ranges`."""
    ranges: Ints
    """The house numbers at the start and the end of the left side, and then of the right side."""
    houses: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """Known addresses, as rows of street, number, longitude and latitude, in the order of their streets."""

    def __len__(self) -> int:
        return len(self.ids)

    def name_of(self, segment: int) -> str:
        return self.names[int(self.street[segment])]

    def to_xy_m(self, lat_lon: Floats) -> Floats:
        """Metres east and north of the middle of the network."""
        xy_m = np.column_stack(self._projection(lat_lon[:, 1], lat_lon[:, 0]))
        return np.asarray(np.nan_to_num(xy_m, nan=1e12, posinf=1e12, neginf=-1e12))

    def to_lat_lon(self, xy_m: Floats) -> Floats:
        return np.column_stack(self._projection(xy_m[:, 0], xy_m[:, 1], inverse=True)[::-1]).round(7)

    def nearest(self, xy_m: Floats, radius_m: float, *, named: bool = False) -> Nearest:
        tree, segments = self._named_tree if named else (self.tree, np.arange(len(self)))
        found = Nearest(np.full(len(xy_m), -1), np.full(len(xy_m), np.inf))
        (points, hits), distances_m = tree.query_nearest(
            shapely.points(xy_m), radius_m, return_distance=True, all_matches=False
        )
        found.segment[points], found.distance_m[points] = segments[hits], distances_m
        return found

    def snap(self, xy_m: Floats, radius_m: float) -> tuple[Ints, Floats]:
        """Each point's nearest segment, or -1, and how far along that it lies."""
        segments = self.nearest(xy_m, radius_m).segment
        return segments, np.asarray(shapely.line_locate_point(self.lines_m[segments], shapely.points(xy_m)))

    def within(self, west: float, south: float, east: float, north: float) -> Ints:
        """The segments whose own bounds reach into these."""
        low_lon, low_lat, high_lon, high_lat = self.bounds.T
        across = (high_lon >= west, low_lon <= east)
        inside = (np.logical_and if west <= east else np.logical_or)(*across)
        return np.flatnonzero(inside & (high_lat >= south) & (low_lat <= north))

    def coordinates(self, segment: int) -> list[list[float]]:
        points: list[list[float]] = self.lon_lat[self.starts[segment] : self.starts[segment + 1]].round(6).tolist()
        return points

    def segments_of(self, street: int) -> Ints:
        order, starts = self._by_street
        return order[starts[street] : starts[street + 1]]

    def houses_of(self, street: int) -> Floats:
        return self.houses[slice(*np.searchsorted(self._house_streets, [street, street + 1]))]

    def ends_at(self, node: int) -> Iterator[tuple[int, int]]:
        """The segments that touch a node, each with the end that does: 0 for its start."""
        order, starts = self._by_node
        return (divmod(end, 2) for end in order[starts[node] : starts[node + 1]].tolist())

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate([[0], self.point_counts.cumsum()])

    @cached_property
    def bounds(self) -> Floats:
        """West, south, east and north of each segment."""
        return np.hstack([extreme.reduceat(self.lon_lat, self.starts[:-1]) for extreme in (np.minimum, np.maximum)])

    @cached_property
    def lines_m(self) -> Any:
        return shapely.linestrings(self._xy_m, indices=np.repeat(np.arange(len(self)), self.point_counts))

    @cached_property
    def length_m(self) -> Floats:
        return np.asarray(shapely.length(self.lines_m))

    @cached_property
    def middles_lat_lon(self) -> Floats:
        return self.to_lat_lon(
            shapely.get_coordinates(shapely.line_interpolate_point(self.lines_m, 0.5, normalized=True))
        )

    @cached_property
    def tree(self) -> Any:
        return shapely.STRtree(self.lines_m)

    @cached_property
    def nodes(self) -> Ints:
        """The node at each segment's start, and at its end."""
        from scipy.sparse import coo_array, csgraph
        from scipy.spatial import KDTree

        ends_m = self._xy_m[np.column_stack([self.starts[:-1], self.starts[1:] - 1]).ravel()]
        distinct, which = np.unique(ends_m.round(1) @ np.array([1, 1j]), return_inverse=True)
        pairs = KDTree(np.column_stack([distinct.real, distinct.imag])).query_pairs(SAME_NODE_M, output_type="ndarray")
        touching = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(distinct),) * 2)
        return np.asarray(csgraph.connected_components(touching, directed=False)[1][which].reshape(-1, 2))

    @cached_property
    def graph(self) -> Any:
        """A sparse matrix of the metres between each two nodes that a segment joins."""
        from scipy.sparse import csr_array

        both_ways, lengths_m = np.vstack([self.nodes, self.nodes[:, ::-1]]), np.tile(self.length_m.clip(0.01), 2)
        order, size = np.argsort(lengths_m), int(self.nodes.max()) + 1
        shortest = order[np.unique(both_ways[order] @ np.array([size, 1], np.int64), return_index=True)[1]]
        return csr_array((lengths_m[shortest], tuple(both_ways[shortest].T)), (size, size))

    @cached_property
    def components(self) -> Ints:
        """Equal for the nodes that can reach each other."""
        from scipy.sparse.csgraph import connected_components

        return np.asarray(connected_components(self.graph)[1])

    @cached_property
    def importance(self) -> Floats:
        """From 0 to 1, for drawing. Cities name their classes as they like, so a street's whole length counts too."""
        street_m = np.where(self.street > 0, np.bincount(self.street, self.length_m)[self.street], self.length_m)
        major = {name for name in set(self.road_classes) if any(word in name for word in MAJOR_CLASSES)}
        weights = street_m * np.where([name in major for name in self.road_classes], MAJOR_WEIGHT, 1)
        return np.searchsorted(np.sort(weights), weights, side="right") / len(self)

    @cached_property
    def level(self) -> Ints:
        """2 for a main road, 1 for another street, and 0 for one without a name."""
        return np.where(self.importance > MAIN_ROADS_FROM, 2, np.sign(self.street))

    @cached_property
    def usual_bounds(self) -> Floats:
        """The south-west and north-east corners of nearly all of it."""
        return np.asarray(np.quantile(self.bounds[:, :2], [0.01, 0.99], axis=0))

    @cached_property
    def _projection(self) -> Proj:
        lon, lat = np.median(self.lon_lat[self.starts[:-1]], axis=0)
        return Proj(proj="stere", lat_0=lat, lon_0=lon, ellps="WGS84")

    @cached_property
    def _xy_m(self) -> Floats:
        return self.to_xy_m(self.lon_lat[:, ::-1])

    @cached_property
    def _named_tree(self) -> tuple[Any, Ints]:
        named = np.flatnonzero(self.street)
        return shapely.STRtree(self.lines_m[named]), named

    @cached_property
    def _by_street(self) -> tuple[Ints, Ints]:
        return _grouped(self.street, len(self.names))

    @cached_property
    def _house_streets(self) -> Ints:
        return self.houses[:, 0].astype(np.int64)

    @cached_property
    def _by_node(self) -> tuple[Ints, Ints]:
        return _grouped(self.nodes.ravel(), int(self.nodes.max()) + 1)


def _grouped(labels: Ints, count: int) -> tuple[Ints, Ints]:
    """The indices in the order of their labels, and where each label's begin."""
    order = np.argsort(labels, kind="stable")
    return order, np.searchsorted(labels[order], np.arange(count + 1))
