"""The street that a position is on, and its address in words."""

from typing import NamedTuple

import numpy as np
import shapely

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo.network import Network

REACH_M = 40.0  # Half of a wide road, and a phone's error.
NAMED_BONUS_M = 15.0  # A driveway or a car park's aisle must be this much nearer than the street to win.
HOUSE_REACH_M = 40.0
MAX_STEPS = 10  # Along a street that is cut between its junctions.


class Address(NamedTuple):
    street: str | None = None
    segment_id: str | None = None
    address: str | None = None


def describe(network: Network, lat_lon: Floats) -> list[Address]:
    xy_m = network.to_xy_m(lat_lon)
    any_kind, named = network.nearest(xy_m, REACH_M), network.nearest(xy_m, REACH_M, named=True)
    segments = np.where(named.distance_m <= any_kind.distance_m + NAMED_BONUS_M, named.segment, any_kind.segment)
    near = np.flatnonzero(segments >= 0)
    found = [Address()] * len(lat_lon)
    numbers = _house_numbers(network, segments[near], xy_m[near])
    for index, segment, number in zip(near.tolist(), segments[near].tolist(), numbers, strict=True):
        name = network.name_of(segment)
        number = number or (_nearest_house(network, segment, xy_m[index]) if name else 0)
        words = f"near {number} {name}" if name and number else block_name(network, segment)
        found[index] = Address(name or None, network.ids[segment], words)
    return found


def block_name(network: Network, segment: int) -> str | None:
    """As "Elm St between Oak St and Pine St"."""
    name = network.name_of(segment)
    ends = list(dict.fromkeys(filter(None, (_cross_street(network, segment, end) for end in (0, 1)))))
    if not ends:
        return name or None
    return f"{name or 'A road without a name'} {'between' if ends[1:] else 'off'} {' and '.join(ends)}"


def _house_numbers(network: Network, segments: Ints, xy_m: Floats) -> list[int]:
    """Interpolated on the side of the street where each point lies; 0 for a segment without numbers."""
    lines = network.lines_m[segments]
    shares = np.nan_to_num(shapely.line_locate_point(lines, shapely.points(xy_m), normalized=True))
    behind, ahead = (
        shapely.get_coordinates(shapely.line_interpolate_point(lines, (shares + step).clip(0, 1), normalized=True))
        for step in (-0.01, 0.01)
    )
    (along_x, along_y), (off_x, off_y) = (ahead - behind).T, (xy_m - behind).T
    left, right = network.ranges[segments, :2], network.ranges[segments, 2:]
    use_left = left.all(axis=1) & ((along_x * off_y > along_y * off_x) | ~right.all(axis=1))
    first, last = np.where(use_left[:, None], left, right).T
    step = np.where((last - first) % 2, 1, 2)
    numbers: list[int] = (
        np.where(first * last, first + (shares * (last - first) / step).round() * step, 0).astype(int).tolist()
    )
    return numbers


def _nearest_house(network: Network, segment: int, xy_m: Floats) -> int:
    houses = network.houses_of(int(network.street[segment]))
    if not len(houses):
        return 0
    distances_m = np.linalg.norm(network.to_xy_m(houses[:, :1:-1]) - xy_m, axis=1)
    return int(houses[distances_m.argmin(), 1]) if distances_m.min() <= HOUSE_REACH_M else 0


def _cross_street(network: Network, segment: int, end: int) -> str | None:
    own = network.street[segment]
    for _ in range(MAX_STEPS):
        others = [touch for touch in network.ends_at(network.nodes[segment, end]) if touch[0] != segment]
        if crossing := [other for other, _ in others if network.street[other] not in (0, own)]:
            return min(map(network.name_of, crossing))
        if not (onward := [touch for touch in others if network.street[touch[0]] == own]):
            break
        segment, end = onward[0][0], 1 - onward[0][1]
    return None
