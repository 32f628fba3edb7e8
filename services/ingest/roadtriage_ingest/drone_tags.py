"""Recognises a drone's photo, and reads its camera's height, attitude and lens from DJI's XMP tags."""

import re
from collections.abc import Mapping

from PIL import Image

from roadtriage_core.geo.camera import MIN_HEIGHT_M, Camera, focal_share

MAX_HEIGHT_M = 3000
_DRONE = re.compile(r"DJI|AUTEL|PARROT|SKYDIO")
_HANDHELD = re.compile(r"OSMO|POCKET|\b(?:AC\d{3}|PP-\d{3}|OT-?\d{3})\b")  # Some give only their model's code.
# Drones write attributes, which editors may save again as elements. Some drones' packets are not well-formed XML.
_TAG = re.compile(rb"""drone-dji:(\w{1,40})\s{0,9}(?:=\s{0,9}["']|>)\s{0,40}([-+]?\d{1,9}(?:\.\d{1,20})?)\s*["'<]""")


def read_camera(image: Image.Image, device: str, equivalent_mm: float | None) -> Camera | None:
    """None for a photo that no drone took. `device` is EXIF's make and model, in capitals."""
    xmp = image.info.get("xmp")
    tags = {name.decode(): float(value) for name, value in _TAG.findall(xmp if isinstance(xmp, bytes) else b"")}
    if _HANDHELD.search(device) or not (tags or _DRONE.match(device)):
        return None
    return checked_camera(
        height_m=tags.get("RelativeAltitude"),
        yaw_deg=tags.get("GimbalYawDegree"),
        pitch_deg=tags.get("GimbalPitchDegree"),
        roll_deg=tags.get("GimbalRollDegree"),
        focal=_calibrated(tags) or (equivalent_mm and focal_share(equivalent_mm, image.size)),
    )


def checked_camera(
    height_m: float | None, yaw_deg: float | None, pitch_deg: float | None, roll_deg: float | None, focal: float | None
) -> Camera:
    """A value that cannot be true counts as missing, as does the height of a drone below its take-off point."""
    if yaw_deg == pitch_deg == roll_deg == 0:  # What some drones write wherever the camera points.
        yaw_deg = pitch_deg = None
    return Camera(
        height_m=_within(height_m, MIN_HEIGHT_M, MAX_HEIGHT_M),
        yaw_deg=_within(yaw_deg, -360, 360),
        pitch_deg=_within(pitch_deg, -135, 90),
        roll_deg=_within(roll_deg, -360, 360) or 0.0,
        focal_share=_within(focal, 0.2, 30),
    )


def _calibrated(tags: Mapping[str, float]) -> float | None:
    """Both tags are in pixels of the original, so their ratio survives resizing."""
    focal_px, centre_px = tags.get("CalibratedFocalLength"), tags.get("CalibratedOpticalCenterX")
    return focal_px / (2 * centre_px) if focal_px and centre_px else None


def _within(value: float | None, low: float, high: float) -> float | None:
    return value if value is not None and low <= value <= high else None
