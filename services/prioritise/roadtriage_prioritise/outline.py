"""The shape that stands for a cluster on a map."""

import math

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.geo import METRES_PER_DEGREE

PADDING_M = 15.0
MAX_SIDES = 24
STEPS_PER_TURN = 3_600  # Sides face whole tenths of a degree, so that no two are too nearly parallel to intersect.
STEPS_PER_SECTOR = STEPS_PER_TURN // MAX_SIDES


def outline(lat_lon: Floats) -> list[tuple[float, float]]:
    """The padded convex hull of one or more points, as a closed, counter-clockwise ring of (lon, lat).

    A ring that crosses 180° stays in one piece, with longitudes a little beyond it, which is how web maps draw it.
    """
    lat, lon = lat_lon.max(axis=0).tolist()
    # Near a pole a degree of longitude shrinks to nothing; the floor keeps the padding within one degree.
    scale = np.array([max(METRES_PER_DEGREE * math.cos(math.radians(lat)), PADDING_M), METRES_PER_DEGREE])
    xy_m = ((lat_lon[:, ::-1] - (lon, lat) + 180) % 360 - 180) * scale
    hull_m = xy_m[cv2.convexHull(xy_m.astype(np.float32), returnPoints=False).ravel()]

    # Each side is a line at the padding's distance from the hull, and each corner is where two sides meet.
    angles = _side_angles(hull_m.tolist())
    cos, sin = np.cos(angles), np.sin(angles)
    reach_m = (hull_m[:, :1] * cos + hull_m[:, 1:] * sin).max(axis=0) + PADDING_M
    turn = cos[:-1] * sin[1:] - sin[:-1] * cos[1:]
    x_m = (reach_m[:-1] * sin[1:] - reach_m[1:] * sin[:-1]) / turn
    y_m = (reach_m[1:] * cos[:-1] - reach_m[:-1] * cos[1:]) / turn

    lons = (lon + x_m / scale[0]).round(6)
    lats = (lat + y_m / scale[1]).clip(-90, 90).round(6)
    ring = list(zip(lons.tolist(), lats.tolist(), strict=True))
    return [*ring, ring[0]]


def _side_angles(hull_m: list[list[float]]) -> Floats:
    """The way each side faces, in radians, with the first repeated at the end.

    Each sector of the compass gets the hull's longest edge that faces it; the spare sides round the corners.
    """
    steps = {sector: sector * STEPS_PER_SECTOR for sector in range(0, MAX_SIDES, 2)}
    edges = [(x2 - x1, y2 - y1) for (x1, y1), (x2, y2) in zip(hull_m, hull_m[1:] + hull_m[:1], strict=True)]
    for dx, dy in sorted(edges, key=lambda edge: math.hypot(*edge)):
        step = round(math.atan2(-dx, dy) / math.tau * STEPS_PER_TURN) % STEPS_PER_TURN
        steps[step // STEPS_PER_SECTOR] = step
    ordered = sorted(steps.values())
    return np.array([step * math.tau / STEPS_PER_TURN for step in [*ordered, ordered[0]]])
