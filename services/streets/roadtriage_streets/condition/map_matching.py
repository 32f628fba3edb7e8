"""Matches a drive to the streets as a path, with a hidden Markov model after Newson and Krumm (2009)."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo.network import Network

REACH_M, GPS_ERROR_M = 40.0, 8.0
DETOUR_M = 6.0  # A route that is this much longer or shorter than the step costs as much as a fix 1.4 errors off.
U_TURN_COST, JUMP_COST = 12.0, 30.0
MAX_ROUTE_M, MAX_FRAMES = 400.0, 1500
SMOOTHING_S, NEIGHBOURS = 3.0, 40


class Matched(NamedTuple):
    segment: Ints
    """-1 for a frame off the streets."""
    along_m: Floats
    """From the end at which the vehicle entered the segment."""
    backwards: Ints
    """1 where that is the segment's last point."""


class _States(NamedTuple):
    """For one frame, each segment nearby in each direction."""

    segment: Ints
    backwards: Ints
    along_m: Floats
    cost: Floats


def match_drive(streets: Network, xy_m: Floats, times_s: Floats) -> Matched:
    """The frames must be in the order of their times."""
    matched = Matched(np.full(len(xy_m), -1), np.zeros(len(xy_m)), np.zeros(len(xy_m), int))
    states = _states(streets, xy_m)
    steps_m = np.linalg.norm(np.diff([_smoothed(times_s, axis) for axis in xy_m.T]), axis=0)
    for run in _runs([len(it.segment) > 0 for it in states]):
        for column, values in zip(matched, _match(streets, states[run], steps_m[run], times_s[run]), strict=True):
            column[run] = values
    return matched


def _states(streets: Network, xy_m: Floats) -> list[_States]:
    points = shapely.points(xy_m)
    frame, segment = streets.tree.query(points, "dwithin", REACH_M)
    lines = streets.lines_m[segment]
    along_m, off_m = shapely.line_locate_point(lines, points[frame]), shapely.distance(lines, points[frame])
    both_m = np.column_stack([along_m, streets.length_m[segment] - along_m]).ravel()
    columns = segment.repeat(2), np.tile([0, 1], len(segment)), both_m, ((off_m / GPS_ERROR_M) ** 2 / 2).repeat(2)
    cuts = 2 * np.searchsorted(frame, np.arange(len(xy_m) + 1))
    return [_States(*(column[start:end] for column in columns)) for start, end in pairwise(cuts)]


def _runs(on_street: list[bool]) -> Iterator[slice]:
    for start, end in np.flatnonzero(np.diff([False, *on_street, False])).reshape(-1, 2).tolist():
        yield from (slice(first, min(first + MAX_FRAMES, end)) for first in range(start, end, MAX_FRAMES))


def _match(streets: Network, states: list[_States], steps_m: Floats, times_s: Floats) -> Matched:
    nodes = np.unique(streets.nodes[np.concatenate([it.segment for it in states])])
    between_m = dijkstra(streets.graph[nodes][:, nodes], limit=MAX_ROUTE_M)

    def routes_m(one: _States, other: _States) -> Floats:
        leaves = np.searchsorted(nodes, streets.nodes[one.segment, 1 - one.backwards])
        enters = np.searchsorted(nodes, streets.nodes[other.segment, other.backwards])
        rest_m = streets.length_m[one.segment] - one.along_m
        around_m = rest_m[:, None] + between_m[leaves[:, None], enters] + other.along_m
        stays = (one.segment[:, None] == other.segment) & (one.backwards[:, None] == other.backwards)
        return np.where(stays, other.along_m - one.along_m[:, None], around_m)

    total, came_from = states[0].cost, []
    for (one, other), step_m in zip(pairwise(states), steps_m, strict=False):
        turns = (one.segment[:, None] == other.segment) & (one.backwards[:, None] != other.backwards)
        moves = np.where(turns, U_TURN_COST, np.minimum(np.abs(routes_m(one, other) - step_m) / DETOUR_M, JUMP_COST))
        came_from.append((total[:, None] + moves).argmin(axis=0))
        total = (total[:, None] + moves).min(axis=0) + other.cost
    chosen = [int(total.argmin())]
    for best in reversed(came_from):
        chosen.append(int(best[chosen[-1]]))
    path = [_States(*(column[[at]] for column in it)) for it, at in zip(states, reversed(chosen), strict=True)]
    driven_m = np.array([routes_m(one, other).item() for one, other in pairwise(path)])
    steps_m = steps_m[: len(driven_m)]
    driven_m = np.where(np.abs(driven_m - steps_m) < JUMP_COST * DETOUR_M, driven_m, steps_m)
    return _spread(_States(*map(np.concatenate, zip(*path, strict=True))), np.r_[0, driven_m.cumsum()], times_s)


def _spread(path: _States, driven_m: Floats, times_s: Floats) -> Matched:
    """A fix errs along the street as much as across it. A vehicle moves steadily, which tells where it really was."""
    firsts = np.flatnonzero(np.diff(2 * path.segment + path.backwards, prepend=-1))
    entries_m = np.maximum.accumulate((driven_m - path.along_m)[firsts])
    steady_m = _smoothed(times_s, driven_m)
    piece = (np.searchsorted(entries_m, steady_m, "right") - 1).clip(0)
    return Matched(path.segment[firsts][piece], steady_m - entries_m[piece], path.backwards[firsts][piece])


def _smoothed(times_s: Floats, values: Floats) -> Floats:
    """By local linear regression, which unlike a mean does not lag at the ends."""
    near = np.add.outer(np.arange(len(values)), np.arange(-NEIGHBOURS, NEIGHBOURS + 1))
    exists, near = (near >= 0) & (near < len(values)), near.clip(0, len(values) - 1)
    apart_s, change = times_s[near] - times_s[:, None], values[near] - values[:, None]
    weights = np.exp(-((apart_s / SMOOTHING_S) ** 2) / 2) * exists
    weights /= weights.sum(axis=1, keepdims=True)
    mean_s, mean_change = (weights * apart_s).sum(axis=1), (weights * change).sum(axis=1)
    centred_s = apart_s - mean_s[:, None]
    slopes = (weights * centred_s * change).sum(axis=1) / ((weights * centred_s**2).sum(axis=1) + 1e-6)
    return np.asarray(values + mean_change - slopes * mean_s)
