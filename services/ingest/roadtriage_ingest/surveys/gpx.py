"""Reads the track points of a GPX file."""

import io
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from defusedxml import ElementTree

from roadtriage_core.errors import UnreadableError
from roadtriage_core.geo.position import position_problem
from roadtriage_core.times import YEARS
from roadtriage_ingest.surveys.track import Track, timed_track


def read_gpx(data: bytes) -> Track:
    try:
        points = list(_points(data))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"It is not valid GPX ({error}).") from error
    if not points:
        raise UnreadableError("It has no track points with a position; waypoints and routes are not a track.")
    untimed = sum(time is None for time, _ in points)
    fixes = {time: lat_lon for time, lat_lon in points if time}
    if untimed > len(points) / 2 or len(fixes) < 2:
        found = f"no times on {untimed:,} of its {len(points):,} points" if untimed else "the same time on every point"
        raise UnreadableError(f"It has {found}, so its positions cannot be matched to a video's frames.")
    return timed_track(fixes)


def _points(data: bytes) -> Iterator[tuple[datetime | None, tuple[float, float]]]:
    for _, element in ElementTree.iterparse(io.BytesIO(data.lstrip())):
        if element.tag.rpartition("}")[2] == "trkpt":
            with suppress(ValueError):
                lat, lon = float(element.get("lat", "")), float(element.get("lon", ""))
                if not position_problem(lat, lon, None) and element.findtext("{*}fix") != "none":
                    yield _time(element.findtext("{*}time", "")), (lat, lon)
            element.clear()


def _time(text: str) -> datetime | None:
    """GPX times are UTC unless they say otherwise."""
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC) if time.year in YEARS else None
