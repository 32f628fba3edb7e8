"""When a photo was taken, from a camera's clock and a GPS receiver's, either of which may be wrong."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from roadtriage_core.times import MAX_ZONE_ERROR, is_in_the_future, parse_time

GPS_ERA = timedelta(weeks=1024)
"""A receiver counts weeks in ten bits, so an old one's dates fall back by this much."""
MAX_CLOCK_ERROR = timedelta(hours=2)
MAX_FIX_AGE = timedelta(days=365)  # Beyond this, a clock that was never set is likelier.


class CameraTimes(NamedTuple):
    """As the tags have them, the best first."""

    with_offset: list[str]
    local: list[str]
    edited: list[str]


def capture_time(camera: CameraTimes, gps: datetime | None, zone: tzinfo) -> tuple[datetime | None, timedelta | None]:
    """The time, and the age of the GPS fix if that was stale."""
    exact, local = _first(camera.with_offset, zone), _first(camera.local, zone)
    own, slack = (exact, MAX_CLOCK_ERROR) if exact else (local, MAX_ZONE_ERROR)
    if gps and not is_in_the_future(gps + GPS_ERA) and not (own and abs(own - gps) < MAX_FIX_AGE):
        gps += GPS_ERA
    if gps and is_in_the_future(gps):
        gps = None
    if own and gps and slack < own - gps < MAX_FIX_AGE:
        return own, own - gps
    return exact or gps or local or _first(camera.edited, zone), None


def _first(texts: Iterable[str], zone: tzinfo) -> datetime | None:
    for text in filter(None, texts):
        with suppress(ValueError):
            if not is_in_the_future(time := parse_time(text, zone)):
                return time
    return None
