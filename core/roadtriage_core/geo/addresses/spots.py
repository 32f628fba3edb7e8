"""Where a house number or a junction lies on known streets."""

from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import shapely

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo.network import Network

TOUCHING_M, ALMOST_TOUCHING_M = 2.0, 25.0
MIN_ACCURACY_M = 15.0
MAX_NUMBER_GAP = 10
MAX_NEIGHBOURS_APART_M = 200.0


class Precision(StrEnum):
    HOUSE = "house"
    """The layer has this very address."""
    INTERPOLATED = "interpolated"
    JUNCTION = "junction"
    BLOCK = "block"
    STREET = "street"


class Spot(NamedTuple):
    label: str
    xy_m: Floats
    precision: Precision
    accuracy_m: float


def junctions(network: Network, ones: Collection[int], others: Collection[int]) -> dict[tuple[int, int], list[Spot]]:
    """Where each pair of streets meets. They need not be cut there, and may miss each other by a road's width."""
    own = np.concatenate([network.segments_of(street) for street in ones])
    other = np.concatenate([network.segments_of(street) for street in others])
    near_own, near_other = shapely.STRtree(network.lines_m[other]).query(
        network.lines_m[own], "dwithin", ALMOST_TOUCHING_M
    )
    pairs = np.column_stack([own[near_own], other[near_other]])
    pairs = pairs[network.street[pairs[:, 0]] != network.street[pairs[:, 1]]]
    gaps = shapely.get_coordinates(shapely.shortest_line(*network.lines_m[pairs.T])).reshape(-1, 2, 2)
    gaps_m, streets = np.linalg.norm(gaps[:, 0] - gaps[:, 1], axis=1), network.street[pairs]
    found = {}
    for one, two in {(one, two) for one, two in streets.tolist()}:
        theirs = (streets == (one, two)).all(axis=1)
        closest = theirs & (gaps_m <= gaps_m[theirs].min() + TOUCHING_M)
        label, points_m = f"{network.names[one]} & {network.names[two]}", np.unique(gaps[closest].mean(axis=1), axis=0)
        found[one, two] = [Spot(label, point, Precision.JUNCTION, MIN_ACCURACY_M) for point in points_m]
    return found


def house(network: Network, street: int, number: int) -> list[Spot]:
    """A number that the layer lacks is put between its neighbours, if those lie close together."""
    label, houses = f"{number} {network.names[street]}", network.houses_of(street)
    houses_m = network.to_xy_m(houses[:, :1:-1])
    if (houses[:, 1] == number).any():
        return [Spot(label, point, Precision.HOUSE, MIN_ACCURACY_M) for point in houses_m[houses[:, 1] == number]]
    segments = np.repeat(network.segments_of(street), 2)
    ranges = network.ranges[segments[::2]].reshape(-1, 2)
    segments, ranges = segments[ranges.all(axis=1)], ranges[ranges.all(axis=1)]
    holding = (ranges.min(axis=1) <= number) & (number <= ranges.max(axis=1))
    same_side = holding & (ranges % 2 == number % 2).any(axis=1)
    if holding.any():
        chosen = same_side if same_side.any() else holding
        return list(_interpolated(network, label, number, segments[chosen], ranges[chosen]))
    ends_m = [shapely.get_coordinates(shapely.get_point(network.lines_m[segments], end)) for end in (0, -1)]
    return _beside(label, number, np.concatenate([*ranges.T, houses[:, 1]]), np.concatenate([*ends_m, houses_m]))


def whole_street(network: Network, street: int) -> Spot:
    points_m = shapely.get_coordinates(lines := network.lines_m[network.segments_of(street)])
    middle = shapely.Point((points_m.min(axis=0) + points_m.max(axis=0)) / 2)
    on_it_m = shapely.get_coordinates(shapely.shortest_line(shapely.multilinestrings(lines), middle))[0]
    reach_m = float(np.linalg.norm(points_m - on_it_m, axis=1).max())
    return Spot(network.names[street], on_it_m, Precision.STREET, max(reach_m, MIN_ACCURACY_M))


def _interpolated(network: Network, label: str, number: int, segments: Ints, ranges: Ints) -> Iterator[Spot]:
    for segment, (first, last) in zip(segments.tolist(), ranges.tolist(), strict=True):
        # Each house has a stretch of the block, so the first and the last do not stand in the junctions.
        share = (abs(number - first) + 1) / (abs(last - first) + 2)
        point = shapely.line_interpolate_point(network.lines_m[segment], share, normalized=True)
        accuracy_m = max(MIN_ACCURACY_M, float(network.length_m[segment]) / 3)
        yield Spot(label, shapely.get_coordinates(point)[0], Precision.INTERPOLATED, accuracy_m)


def _beside(label: str, number: int, numbers: Floats, points_m: Floats) -> list[Spot]:
    if not len(numbers):
        return []
    lower, higher = (numbers[side] for side in (numbers < number, numbers > number))
    if len(lower) and len(higher):
        below, above = (points_m[numbers == neighbour] for neighbour in (lower.max(), higher.min()))
        if (apart_m := float(np.linalg.norm(below[:, None] - above, axis=-1).max())) <= MAX_NEIGHBOURS_APART_M:
            return [Spot(label, (below[0] + above[0]) / 2, Precision.BLOCK, max(apart_m / 2, 2 * MIN_ACCURACY_M))]
    gaps = np.abs(numbers - number)
    nearest_m = points_m[gaps == gaps.min()] if gaps.min() <= MAX_NUMBER_GAP else []
    return [Spot(label, point, Precision.BLOCK, 4 * MIN_ACCURACY_M) for point in nearest_m]
