"""How a camera sits on a vehicle, and so how far ahead of it the damage lies."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roadtriage_core.geo import camera

FARTHEST_M = 25.0
LIMITS = {"height_m": (0.3, 5.0), "fov_deg": (30.0, 170.0), "pitch_deg": (-90.0, 20.0)}


@dataclass(frozen=True)
class Mount:
    """By default a dashcam behind a car's windscreen."""

    height_m: float = 1.3
    fov_deg: float = 100.0
    """Across the picture's longer side."""
    pitch_deg: float = -5.0
    heading_deg: float | None = None
    """Of the vehicle, at one frame."""

    def position(
        self, lat_lon: tuple[float, float], box_xyxy: Sequence[float], size_wh: tuple[int, int]
    ) -> tuple[float, float]:
        """Of a box's middle. What lies near the horizon is put straight ahead, as far as damage can be seen."""
        if self.heading_deg is None:
            return lat_lon
        focal_share = 0.5 / math.tan(math.radians(self.fov_deg) / 2)
        view = camera.Camera(self.height_m, self.heading_deg, self.pitch_deg, 0.0, focal_share)
        middle, least_deg = (
            np.reshape(box_xyxy, (2, 2)).mean(axis=0),
            math.degrees(math.atan(self.height_m / FARTHEST_M)),
        )
        point_m = complex(view.to_ground(middle, size_wh, least_deg))
        ahead_m = cmath.rect(FARTHEST_M, math.radians(90 - self.heading_deg))
        return camera.position(lat_lon, ahead_m if cmath.isnan(point_m) else point_m)
