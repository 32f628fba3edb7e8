"""Positions on the ground, in metres."""

import numpy as np

from roadtriage_core.arrays import Floats

# The ellipsoid's largest radius of curvature, so that no distance is underestimated (and none is 1.1% over).
EARTH_RADIUS_M = 6_399_594.0
METRES_PER_DEGREE = EARTH_RADIUS_M * np.pi / 180


def to_metres(lat_lon: Floats) -> Floats:
    """Earth-centred x, y, z. Straight lines between them are ground distances, with no seam at 180° or the poles."""
    lat, lon = np.moveaxis(np.radians(lat_lon), -1, 0)
    return EARTH_RADIUS_M * np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def to_lat_lon(xyz_m: Floats) -> Floats:
    x, y, z = np.moveaxis(xyz_m, -1, 0)
    return np.degrees(np.stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], axis=-1))


def distance_m(a_lat_lon: Floats, b_lat_lon: Floats) -> Floats:
    distances: Floats = np.linalg.norm(to_metres(a_lat_lon) - to_metres(b_lat_lon), axis=-1)
    return distances


def centre(lat_lon: Floats) -> tuple[float, float]:
    """The mean position, to about a centimetre."""
    lat, lon = to_lat_lon(to_metres(lat_lon).mean(axis=0))
    return round(float(lat), 7), round(float(lon), 7)
