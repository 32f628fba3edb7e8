"""Where the damage lies that a vehicle's camera sees."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from roadtriage_core.geo import camera
from roadtriage_core.mount import Mount

FARTHEST_M = 25.0


def position_ahead(
    mount: Mount, lat_lon: tuple[float, float], box_xyxy: Sequence[float], size_wh: tuple[int, int]
) -> tuple[float, float]:
    """Of a box's middle. What lies near the horizon is put straight ahead, as far as damage can be seen."""
    if mount.heading_deg is None:
        return lat_lon
    focal_share = 0.5 / math.tan(math.radians(mount.fov_deg) / 2)
    view = camera.Camera(mount.height_m, mount.heading_deg, mount.pitch_deg, 0.0, focal_share)
    middle, least_deg = (
        np.reshape(box_xyxy, (2, 2)).mean(axis=0),
        math.degrees(math.atan(mount.height_m / FARTHEST_M)),
    )
    point_m = complex(view.to_ground(middle, size_wh, least_deg))
    ahead_m = cmath.rect(FARTHEST_M, math.radians(90 - mount.heading_deg))
    return camera.position(lat_lon, ahead_m if cmath.isnan(point_m) else point_m)
