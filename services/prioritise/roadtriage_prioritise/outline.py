"""The shape that stands for a cluster on a map."""

import math

import numpy as np
import shapely

from roadtriage_core.arrays import Floats
from roadtriage_core.geo import METRES_PER_DEGREE

PADDING_M = 15.0
SIDES_PER_QUARTER_TURN = 4
TOLERANCE_M = 0.25


def outline(lat_lon: Floats) -> list[tuple[float, float]]:
    """The padded convex hull of one or more points, as a closed, counter-clockwise ring of (lon, lat).

    A ring that crosses 180° stays in one piece, with longitudes a little beyond it, which is how web maps draw it.
    """
    lat, lon = lat_lon.max(axis=0).tolist()
    # Near a pole a degree of longitude shrinks to nothing; the floor keeps the padding within one degree.
    scale = np.array([max(METRES_PER_DEGREE * math.cos(math.radians(lat)), PADDING_M), METRES_PER_DEGREE])
    hull_m = shapely.multipoints(((lat_lon[:, ::-1] - (lon, lat) + 180) % 360 - 180) * scale).convex_hull
    padded_m = hull_m.buffer(PADDING_M, quad_segs=SIDES_PER_QUARTER_TURN).simplify(TOLERANCE_M)
    lons, lats = (shapely.get_coordinates(shapely.orient_polygons(padded_m)) / scale + (lon, lat)).T
    return list(zip(lons.round(6).tolist(), lats.clip(-90, 90).round(6).tolist(), strict=True))
