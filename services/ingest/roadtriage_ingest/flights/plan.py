"""Altitude, speed and shot interval for a camera that looks straight down, with its longer side across the road."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from roadtriage_core.errors import UserError

COARSEST_M_PER_PX = 0.01
"""The drone photos that the detector learnt from are about this fine, or finer."""


class DroneCamera(NamedTuple):
    sensor_width_mm: float
    focal_length_mm: float
    width_px: float
    height_px: float


CAMERAS = {
    "mavic-3": DroneCamera(17.3, 12.29, 5280, 3956),
    "phantom-4-pro": DroneCamera(13.2, 8.8, 5472, 3648),
    "phantom-3": DroneCamera(6.17, 3.61, 4000, 3000),
}
DEFAULT_CAMERA = "mavic-3"


@dataclass(frozen=True)
class Limits:
    obstacle_height_m: float = 17.0
    clearance_m: float = 5.0
    margin_m: float = 1.0
    overlap: float = 0.6
    shutter_s: float = 1 / 1000
    max_blur_px: float = 1.0
    min_interval_s: float = 2.0
    max_speed_m_s: float = 15.0
    max_altitude_m: float = 120.0


@dataclass(frozen=True)
class Plan:
    altitude_m: float
    altitude_set_by: str
    m_per_px: float
    across_m: float
    along_m: float
    speed_m_s: float
    speed_set_by: str
    interval_s: float
    blur_px: float

    @property
    def spacing_m(self) -> float:
        return self.speed_m_s * self.interval_s

    @property
    def overlap(self) -> float:
        return 1 - self.spacing_m / self.along_m


def plan_flight(road_width_m: float, camera: DroneCamera, limits: Limits) -> Plan:
    """The lowest flight, and then the fastest, that keeps every limit. Each figure is rounded to its safe side."""
    across_per_m = camera.sensor_width_mm / camera.focal_length_mm
    lowest_m, altitude_set_by = max(
        ((road_width_m + 2 * limits.margin_m) / across_per_m, "the road's width"),
        (limits.obstacle_height_m + limits.clearance_m, "the obstacles and the clearance"),
    )
    altitude_m = math.ceil(round(lowest_m * 10, 6)) / 10
    if altitude_m > limits.max_altitude_m:
        raise UserError(
            f"An altitude of {altitude_m:g} m is needed for {altitude_set_by}, "
            f"which is above the limit of {limits.max_altitude_m:g} m."
        )
    m_per_px = altitude_m * across_per_m / camera.width_px
    along_m = m_per_px * camera.height_px
    widest_spacing_m = along_m * (1 - limits.overlap)
    fastest_m_s, speed_set_by = min(
        (limits.max_blur_px * m_per_px / limits.shutter_s, "motion blur"),
        (widest_spacing_m / limits.min_interval_s, "the overlap at the camera's shortest interval"),
        (limits.max_speed_m_s, "the top speed"),
    )
    speed_m_s = _down(fastest_m_s)
    if speed_m_s == 0:
        raise UserError(f"No speed of 0.1 m/s or more is allowed by {speed_set_by}.")
    interval_s = max(_down(widest_spacing_m / speed_m_s), limits.min_interval_s)
    across_m, blur_px = altitude_m * across_per_m, speed_m_s * limits.shutter_s / m_per_px
    return Plan(altitude_m, altitude_set_by, m_per_px, across_m, along_m, speed_m_s, speed_set_by, interval_s, blur_px)


def describe(plan: Plan) -> list[str]:
    lines = [
        f"Altitude           {plan.altitude_m:g} m above the road, set by {plan.altitude_set_by}",
        f"Ground resolution  {plan.m_per_px * 1000:.1f} mm a pixel",
        f"Footprint          {plan.across_m:.1f} m across, {plan.along_m:.1f} m along",
        f"Speed              {plan.speed_m_s:g} m/s, set by {plan.speed_set_by}",
        f"Shot interval      {plan.interval_s:g} s, a photo every {plan.spacing_m:.1f} m",
        f"Overlap            {plan.overlap:.0%}",
        f"Motion blur        {plan.blur_px:.2f} pixels",
    ]
    if plan.m_per_px > COARSEST_M_PER_PX:
        lines.append(f"Above {COARSEST_M_PER_PX * 1000:g} mm a pixel, fine cracks are lost: use a longer lens.")
    return lines


def _down(value: float) -> float:
    return math.floor(round(value * 10, 6)) / 10
