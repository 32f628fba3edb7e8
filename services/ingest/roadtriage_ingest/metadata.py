"""Where and when a photo was taken, from its EXIF tags."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import ChunkStream, PngImageFile

from roadtriage_core.geo.camera import Camera
from roadtriage_core.geo.position import position_problem, to_degrees
from roadtriage_core.times import parse_time
from roadtriage_ingest.clocks import CameraTimes, capture_time
from roadtriage_ingest.drone_tags import read_camera

Tags = dict[int, Any]

CAPTURE_TAGS = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
)
STALE_FIX = "The position is doubtful: the photo's GPS fix was {hours:,.0f} hours old, so it may be of another place."
_XMP_COORDINATE = re.compile(
    rb"""exif:GPS(Latitude|Longitude)\s{0,9}(?:=\s{0,9}["']|>)\s{0,40}([\d.,]{1,60})([NSEW])"""
)
_XMP_TAGS: dict[bytes, tuple[int, int]] = {
    b"Latitude": (GPS.GPSLatitude, GPS.GPSLatitudeRef),
    b"Longitude": (GPS.GPSLongitude, GPS.GPSLongitudeRef),
}


@dataclass(frozen=True)
class Metadata:
    lat: float | None = None
    lon: float | None = None
    accuracy_m: float | None = None
    taken_at: datetime | None = None
    """In UTC."""
    position_problem: str | None = None
    """A sentence: why the photo's GPS tags cannot be used. None if they can, or if it has none."""
    camera: Camera | None = None
    """Set for a photo that a drone took."""
    note: str | None = None
    """A sentence: why the position is doubtful, though it is used."""


def read_metadata(image: Image.Image, zone: ZoneInfo) -> Metadata:
    """Decodes no pixels. Damaged tags count as missing."""
    tags, gps = _read_tags(image)
    device = f"{_text(tags.get(Base.Make))} {_text(tags.get(Base.Model))}"
    equivalent_mm = next(iter(_numbers(tags.get(Base.FocalLengthIn35mmFilm))), None)
    taken_at, fix_age = capture_time(_camera_times(tags), _gps_time(gps), zone)
    located = _located(gps if GPS.GPSLatitude in gps else gps | _xmp_position(image), taken_at)
    note = STALE_FIX.format(hours=fix_age / timedelta(hours=1)) if fix_age and located.lat is not None else None
    return replace(located, camera=read_camera(image, device, equivalent_mm), note=note)


def _xmp_position(image: Image.Image) -> Tags:
    """As EXIF would have it. XMP writes a coordinate as `41,52.8N` or `41,52,48N`."""
    xmp = image.info.get("xmp")
    tags: Tags = {}
    for axis, numbers, reference in _XMP_COORDINATE.findall(xmp if isinstance(xmp, bytes) else b""):
        value, hemisphere = _XMP_TAGS[axis]
        tags |= {value: tuple(numbers.split(b",")), hemisphere: reference}
    return tags


def _located(gps: Tags, taken_at: datetime | None) -> Metadata:
    if GPS.GPSLatitude not in gps and GPS.GPSLongitude not in gps:
        return Metadata(taken_at=taken_at)
    try:
        lat, lon = _position(gps)
    except ValueError as problem:
        return Metadata(taken_at=taken_at, position_problem=str(problem))
    accuracy_m = next((error for error in _numbers(gps.get(GPS.GPSHPositioningError)) if 0 < error < math.inf), None)
    return Metadata(lat, lon, accuracy_m, taken_at)


def _read_tags(image: Image.Image) -> tuple[Tags, Tags]:
    tags: Tags = {}
    gps: Tags = {}
    with suppress(Exception):  # Pillow raises many types for damaged tags.
        exif = _png_exif(image) if isinstance(image, PngImageFile) else image.getexif()
        with suppress(Exception):
            gps.update(exif.get_ifd(IFD.GPSInfo))
        tags.update({tag: exif.get(tag) for tag in (Base.DateTime, Base.Make, Base.Model)})
        tags.update(exif.get_ifd(IFD.Exif))
    return tags, gps


def _png_exif(image: PngImageFile) -> Image.Exif:
    """The tags may lie behind the pixels, which PNG's own `getexif` decodes to reach them. This steps over them."""
    if "exif" not in image.info and image.fp:
        with suppress(Exception):  # The chunks end, or are cut off.
            image.fp.seek(8)
            chunks = ChunkStream(image.fp)
            while (chunk := chunks.read())[0] != b"eXIf":
                image.fp.seek(chunk[1] + chunk[2] + 4)
            image.info["exif"] = image.fp.read(chunk[2])
    return Image.Image.getexif(image)


def _position(gps: Tags) -> tuple[float, float]:
    if _text(gps.get(GPS.GPSStatus)) == "V":
        raise ValueError("The camera marked the photo's GPS position as void.")
    if "TOKYO" in _text(gps.get(GPS.GPSMapDatum)):
        raise ValueError("The photo's GPS position uses the Tokyo datum, which is some 450 m from WGS 84.")
    lat = _coordinate("latitude", gps.get(GPS.GPSLatitude), _text(gps.get(GPS.GPSLatitudeRef)), ("N", "S"))
    lon = _coordinate("longitude", gps.get(GPS.GPSLongitude), _text(gps.get(GPS.GPSLongitudeRef)), ("E", "W"))
    if problem := position_problem(lat, lon, None):
        raise ValueError(problem)
    return lat, lon


def _coordinate(axis: str, value: object, reference: str, hemispheres: tuple[str, str]) -> float:
    parts = _numbers(value)
    if len(parts) == 3 and math.isnan(parts[2]) and parts[1] % 1 > 0:  # Decimal minutes, with 0/0 for the seconds.
        parts.pop()
    if all(map(math.isnan, parts)) or not (any(parts) or reference):
        raise ValueError(f"The photo's GPS {axis} is blank, as when a device has no fix or withholds it.")
    degrees = to_degrees(*parts) if len(parts) <= 3 else None
    if degrees is None:
        raise ValueError(f"The photo's GPS {axis} is damaged.")
    if reference[:1] not in hemispheres:
        raise ValueError(f"The photo's GPS {axis} does not say whether it is {' or '.join(hemispheres)}.")
    return round(degrees if reference[0] == hemispheres[0] else -degrees, 8)


def _camera_times(tags: Tags) -> CameraTimes:
    captures = [(_text(tags.get(time)), _text(tags.get(offset))) for time, offset in CAPTURE_TAGS]
    edit = _text(tags.get(Base.DateTime)), _text(tags.get(Base.OffsetTime))
    # The offset of the last edit also holds for a capture at that same moment.
    stated = [*captures, *((time, edit[1]) for time, _ in captures if time == edit[0])]
    with_offset = [time + offset for time, offset in stated if time and offset.startswith(("+", "-", "Z"))]
    return CameraTimes(with_offset, [time for time, _ in captures], ["".join(edit), edit[0]])


def _gps_time(gps: Tags) -> datetime | None:
    with suppress(ValueError, OverflowError):
        hours, minutes, seconds = _numbers(gps.get(GPS.GPSTimeStamp))
        clock = timedelta(hours=hours, minutes=minutes, seconds=int(seconds))
        if timedelta() < clock <= timedelta(days=1):  # Without a fix the clock is zeroed.
            return parse_time(_text(gps.get(GPS.GPSDateStamp)), UTC) + clock
    return None


def _numbers(value: Any) -> list[float]:
    """A ratio with a denominator of zero becomes NaN."""
    try:
        return [float(part) for part in (value if isinstance(value, tuple) else [value])]
    except (TypeError, ValueError, ZeroDivisionError):
        return []


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode("ascii", "replace")
    return value.strip("\0 ").upper() if isinstance(value, str) else ""
