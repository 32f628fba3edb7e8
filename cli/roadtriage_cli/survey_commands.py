"""`roadtriage plan-flight`, and the options that `run` takes for videos."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from roadtriage_core.errors import UserError
from roadtriage_core.mount import LIMITS, Mount
from roadtriage_ingest.flights.plan import CAMERAS, DEFAULT_CAMERA, DroneCamera, Limits, describe, plan_flight
from roadtriage_ingest.surveys.files import DEFAULT_SPACING_M, MAX_SPACING_M, MIN_SPACING_M, VideoOptions

# Each limit's option, bounds, unit and help.
_LIMITS = {
    "obstacle_height_m": ("--obstacle-height", 0, 500, "M", "the tallest tree, pole or wire along the road"),
    "clearance_m": ("--clearance", 0, 500, "M", "how far to stay above it"),
    "margin_m": ("--margin", 0, 100, "M", "what to show on each side of the road"),
    "overlap": ("--overlap", 0, 0.95, "SHARE", "how much of each photo the next one shows again"),
    "shutter_s": ("--shutter", 1e-5, 1, "S", "the exposure time, as 1/1000 or 0.001"),
    "max_blur_px": ("--max-blur", 0.05, 10, "PX", "how far the ground may move during an exposure"),
    "min_interval_s": ("--min-interval", 0.1, 60, "S", "the camera's shortest time between photos"),
    "max_speed_m_s": ("--max-speed", 0.1, 50, "M/S", "the drone's top speed"),
    "max_altitude_m": ("--max-altitude", 1, 3000, "M", "the highest that the drone may fly"),
}


def add_commands(subparsers: Any) -> None:
    plan = subparsers.add_parser("plan-flight", help="choose a drone's altitude, speed and waypoints for a road")
    plan.add_argument("--road-width", type=_number(0.5, 500), required=True, metavar="M", help="kerb to kerb")
    plan.add_argument("--camera", choices=list(CAMERAS), default=DEFAULT_CAMERA, help="default: %(default)s")
    own = plan.add_argument_group("another camera (give all three)")
    own.add_argument("--sensor-width", type=_number(1, 100), metavar="MM", help="the sensor's longer side")
    own.add_argument("--focal-length", type=_number(1, 1000), metavar="MM", help="the true one, not the equivalent")
    own.add_argument("--image-size", type=_number(100, 30_000), nargs=2, metavar=("W", "H"), help="in pixels")
    limits = plan.add_argument_group("limits")
    for name, (option, low, high, unit, text) in _LIMITS.items():
        default, text = getattr(Limits, name), f"{text} (default: %(default)g)"
        limits.add_argument(option, dest=name, type=_number(low, high), default=default, metavar=unit, help=text)
    route = plan.add_argument_group("waypoints (give both)")
    route.add_argument("--road", type=Path, metavar="GEOJSON", help="the road's centre line")
    route.add_argument("--out", type=Path, metavar="DIR", help="the folder for waypoints.kml and waypoints.csv")
    plan.set_defaults(command=_plan_flight)


def add_video_options(run: argparse.ArgumentParser) -> None:
    group = run.add_argument_group("videos")
    group.add_argument(
        "--track", type=Path, metavar="FILE", help="GPX, NMEA or SRT (default: its namesake, or own GPS)"
    )
    group.add_argument(
        "--frame-spacing",
        type=_number(MIN_SPACING_M, MAX_SPACING_M),
        default=DEFAULT_SPACING_M,
        metavar="M",
        help="metres between frames (default: %(default)g)",
    )
    group.add_argument("--video-start", metavar="TIME", help="when the video began, if its own clock is wrong")
    for option, name, about in (
        ("height", "height_m", "a vehicle's camera above the road"),
        ("fov", "fov_deg", "its field of view across the picture"),
        ("pitch", "pitch_deg", "its tilt, negative downwards"),
    ):
        group.add_argument(
            f"--camera-{option}",
            type=_number(*LIMITS[name]),
            default=getattr(Mount, name),
            metavar=name.rpartition("_")[2].upper(),
            help=f"{about} (default: %(default)g)",
        )


def video_options(options: argparse.Namespace, zone: ZoneInfo) -> VideoOptions:
    from roadtriage_core.times import TimeError, parse_time

    try:
        start = parse_time(options.video_start, zone) if options.video_start else None
    except TimeError as error:
        raise UserError(f"--video-start {options.video_start} {error}.") from error
    return VideoOptions(
        options.track,
        options.frame_spacing,
        start,
        Mount(options.camera_height, options.camera_fov, options.camera_pitch),
    )


def _plan_flight(options: argparse.Namespace) -> None:
    own = (options.sensor_width, options.focal_length, options.image_size)
    if any(own) and not all(own):
        raise UserError("Another camera needs --sensor-width, --focal-length and --image-size together.")
    if (options.road is None) != (options.out is None):
        raise UserError("Waypoints need both --road and --out.")
    camera = DroneCamera(own[0], own[1], max(own[2]), min(own[2])) if all(own) else CAMERAS[options.camera]
    plan = plan_flight(options.road_width, camera, Limits(**{name: getattr(options, name) for name in _LIMITS}))
    lines = describe(plan)
    if options.road:
        from roadtriage_ingest.flights.waypoints import write_waypoints

        lines.append(write_waypoints(plan, options.road, options.out))
    print(*lines, sep="\n")


def _number(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        above, _, below = text.partition("/")
        value = float(above) / (float(below or 1) or float("nan"))
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return value

    return number
