"""Where a drone's camera looked, and so where its pixels lie on flat ground.

A point on the ground is a complex number: metres east plus 1j times metres north.
"""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from roadtriage_core.arrays import Floats

if TYPE_CHECKING:
    from pyproj import Geod

MIN_HEIGHT_M = 1.0
MIN_DEPRESSION_DEG = 15
"""Nearer the horizon, one degree of error moves a point by a quarter of the camera's height or more."""

_NEEDED = {
    "height_m": "height above the ground",
    "yaw_deg": "heading",
    "pitch_deg": "camera pitch",
    "focal_share": "focal length",
}


@dataclass(frozen=True)
class Camera:
    """What an aerial frame's tags say. None stands for a tag that is missing or unusable."""

    height_m: float | None = None
    yaw_deg: float | None = None
    """Clockwise from north."""
    pitch_deg: float | None = None
    """0 is level and -90 straight down."""
    roll_deg: float = 0.0
    focal_share: float | None = None
    """The focal length, as a share of the picture's longer side."""

    @property
    def missing(self) -> list[str]:
        return [words for name, words in _NEEDED.items() if getattr(self, name) is None]

    def to_ground(
        self, shares_xy: Floats, size_wh: tuple[int, int], min_depression_deg: float = MIN_DEPRESSION_DEG
    ) -> Floats:
        """From the point below the camera; NaN near or above the horizon. No tag may be missing."""
        assert self.height_m and self.focal_share and self.yaw_deg is not None and self.pitch_deg is not None
        yaw, pitch, roll = np.radians([self.yaw_deg, self.pitch_deg, self.roll_deg])
        centred = (shares_xy - 0.5) * size_wh / (max(size_wh) * self.focal_share)
        level = (centred[..., 0] + 1j * centred[..., 1]) * np.exp(1j * roll)
        right, down = level.real, level.imag
        ahead, drop = np.cos(pitch) + down * np.sin(pitch), down * np.cos(pitch) - np.sin(pitch)
        across = (right + 1j * ahead) * np.exp(-1j * yaw)
        steep = drop > np.abs(across) * math.tan(math.radians(min_depression_deg))
        points: Floats = across * self.height_m / np.where(steep, drop, 1) + np.where(steep, 0, np.nan)
        return points


def note(tags: Mapping[str, Any] | None) -> str | None:
    """A sentence on why a frame's defects stand at the frame's own position, from a report's `camera`."""
    if tags is None:
        return None
    camera = Camera(**tags)
    if camera.missing:
        cause = f"The drone's tags give no {' or '.join(camera.missing)}, so its defects are"
    elif np.isnan(camera.to_ground(np.array([[0.0, 0.0], [1.0, 1.0]]), (4, 3))).any():
        cause = f"The camera looks ahead, so defects within {MIN_DEPRESSION_DEG} degrees of the horizon are"
    else:
        return None
    return f"{cause} put at the frame's own position, without a size."


def focal_share(equivalent_mm: float, size_wh: tuple[int, int]) -> float:
    """From the 35 mm equivalent, which refers to the sensor's diagonal. A wider picture is a crop of a 4:3 sensor."""
    shape = min(size_wh) / max(size_wh)
    return equivalent_mm / math.hypot(36, 24) * math.hypot(1, shape if shape > 0.65 else 0.75)


def offset_m(origin_lat_lon: tuple[float, float], lat: float, lon: float) -> complex:
    """Where a position lies from an origin nearby."""
    azimuth_deg, _, distance_m = _ellipsoid().inv(*origin_lat_lon[::-1], lon, lat)
    return cmath.rect(distance_m, math.radians(90 - azimuth_deg))


def position(origin_lat_lon: tuple[float, float], point_m: complex) -> tuple[float, float]:
    """The inverse of `offset_m`, to about a centimetre."""
    lon, lat, _ = _ellipsoid().fwd(*origin_lat_lon[::-1], 90 - math.degrees(cmath.phase(point_m)), abs(point_m))
    return round(lat, 7), round(lon, 7)


@cache
def _ellipsoid() -> "Geod":
    """The sphere that serves for clusters would be 0.4 m out at the edge of a frame."""
    from pyproj import Geod  # Only surveys need it, and it takes a while to load.

    return Geod(ellps="WGS84")
