"""A short order in which to visit a work order's defects."""

import numpy as np

from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo import to_metres

MIN_SAVING_M = 0.01


def visiting_order(lat_lon: Floats) -> Ints:
    """The points' indices along a path with free ends: to the nearest each time, and then shortened by 2-opt."""
    xyz_m = to_metres(lat_lon)
    # A last point at no distance from any other turns the path into a round trip, whose ends can then move too.
    distances_m = np.pad([np.linalg.norm(xyz_m - point, axis=1) for point in xyz_m], (0, 1))
    anywhere = len(xyz_m)
    outermost = int(distances_m.sum(axis=1).argmax())
    path, unvisited = [outermost], np.delete(np.arange(anywhere), outermost)
    while len(unvisited):
        nearest = distances_m[path[-1], unvisited].argmin()
        path.append(unvisited[nearest])
        unvisited = np.delete(unvisited, nearest)
    trip = np.array([anywhere, *path, anywhere])
    while _reverse_stretches(trip, distances_m):
        pass
    return trip[1:-1]


def _reverse_stretches(trip: Ints, distances_m: Floats) -> bool:
    """Turns round every stretch of the trip where that shortens it, and says whether there was one."""
    shortened = False
    for start in range(1, len(trip) - 2):
        before, first, last, after = trip[start - 1], trip[start], trip[start + 1 : -1], trip[start + 2 :]
        now_m = distances_m[before, first] + distances_m[last, after]
        savings_m = now_m - distances_m[before, last] - distances_m[first, after]
        if savings_m.max() > MIN_SAVING_M:
            stretch = slice(start, start + 2 + savings_m.argmax())
            trip[stretch], shortened = trip[stretch][::-1], True
    return shortened
