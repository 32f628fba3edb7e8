"""Turns times, as tables and cameras write them, into UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache

from dateutil import parser

YEARS = range(1990, 2100)
"""Anything else is a placeholder, such as 1900-01-01 or the zero of a clock that was never set."""
MAX_TIME_CHARS = 80
MAX_ZONE_ERROR = timedelta(hours=26)
EITHER_ORDER = "could have the day or the month first; write it year first, as 2019-03-25"
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001

_YEAR_LAST = re.compile(
    r"^(?P<lead>\D*|\d\d?:[\d:]+\D+)(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)(?P=mark) ?"
    r"(?P<year>\d{4}|\d\d)(?![\d:])"
)
# Any other date is left to dateutil only where it has no order to guess.
_PLAIN_ORDER = re.compile(r"\d{4}[-/. ]\d\d?[-/. ]|^(19|20)\d{6}|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.I)
_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
# dateutil reads "GMT-5" as five hours ahead, as POSIX does; people and browsers mean five hours behind.
_NAME_BEFORE_OFFSET = re.compile(r"(?:UTC|GMT)\s*([-+][\d:]+)(?: \(.*\))?$")
_DAY_AND_CLOCK = re.compile(
    r"(?P<day>[^:]*\d,?) +(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d))? ?(?P<half>[ap]m)?(?P<zone> [-+]\d+)?",
    re.I,
)
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


class TimeError(ValueError):
    """The message completes a sentence that starts with the time's text."""


def is_in_the_future(time: datetime) -> bool:
    """By more than a wrong time zone could explain."""
    return time > datetime.now(UTC) + MAX_ZONE_ERROR


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What dates such as 25/03/2019 prove about their column. None if nothing does, or they disagree."""
    matches = (_YEAR_LAST.match(text[:MAX_TIME_CHARS]) for text in texts)
    dates = {(int(match["first"]), int(match["second"])) for match in matches if match}
    proofs = {first > 12 for first, second in dates if min(first, second) <= 12 < max(first, second) <= 31}
    return proofs.pop() if len(proofs) == 1 else None


def parse_time(text: str, zone: tzinfo, day_first: bool | None = None) -> datetime:
    """The time in UTC, taken to be in `zone` unless it states its own. Raises TimeError rather than guess."""
    try:
        time = _parse(text, zone, day_first)
    except TimeError:
        raise
    except (ValueError, ArithmeticError):
        raise TimeError("is not a date; write it as 2019-03-25 14:30") from None
    if time.year not in YEARS:
        raise TimeError(f"is not between the years {YEARS[0]} and {YEARS[-1]}")
    return time


def _parse(text: str, zone: tzinfo, day_first: bool | None) -> datetime:
    if len(text) > MAX_TIME_CHARS:
        raise ValueError(text)
    time = _as_number(text) or _as_day_and_clock(text, zone, day_first) or _as_text(text, zone, day_first)
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)


def _as_number(text: str) -> datetime | None:
    """A spreadsheet's count of days, or Unix seconds or milliseconds, told apart by their digits."""
    match = re.fullmatch(r"(\d{5}|\d{10}|\d{13})(?:[.,]\d+)?", text)
    if not match:
        return None
    number = float(text.replace(",", "."))
    if len(match[1]) == 5:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number if len(match[1]) == 10 else number / 1000, UTC)


def _as_day_and_clock(text: str, zone: tzinfo, day_first: bool | None) -> datetime | None:
    """A table's rows share few days, so the slow reading of each day is done once."""
    match = _DAY_AND_CLOCK.fullmatch(text)
    if not match or (match["half"] and int(match["hour"]) > 12):
        return None
    hour = int(match["hour"]) % 12 + 12 * (match["half"].lower() == "pm") if match["half"] else int(match["hour"])
    midnight = _as_text(f"{match['day']} 00:00{match['zone'] or ''}", zone, day_first)
    return midnight.replace(hour=hour, minute=int(match["minute"]), second=int(match["second"] or 0))


@lru_cache(8192)
def _as_text(text: str, zone: tzinfo, day_first: bool | None) -> datetime:
    text = _EXIF_DATE.sub(r"\1-\2-\3", text)
    text = _YEAR_LAST.sub(lambda match: _year_first(match, day_first), text)
    with suppress(ValueError):  # The usual case, and a hundred times faster.
        return datetime.fromisoformat(text)
    if not _PLAIN_ORDER.search(text):
        raise ValueError(text)
    text = _NAME_BEFORE_OFFSET.sub(r"\1", text)
    # dateutil fills in whatever is missing, so a date is whole only if it does not depend on the default.
    time, check = (
        parser.parse(text, default=default, tzinfos=lambda name, offset_s: _stated_zone(name, offset_s, zone))
        for default in _UNLIKE_DEFAULTS
    )
    if time.date() != check.date():
        raise TimeError("lacks its day, month or year")
    return time


def _year_first(match: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(match["first"]), int(match["second"]), match["year"]
    if first > 12 or second > 12:
        day_first = first > 12
    elif day_first is None and first != second:
        raise TimeError(EITHER_ORDER)
    day, month = (first, second) if day_first else (second, first)
    century = "" if len(year) == 4 else "20" if year < "69" else "19"
    return f"{match['lead']}{century}{year}-{month:02}-{day:02}"


def _stated_zone(name: str | None, offset_s: int | None, zone: tzinfo) -> tzinfo | None:
    """An abbreviation counts only if `zone` uses it: CST is Chicago, Havana and Shanghai."""
    if offset_s is not None:
        return timezone(timedelta(seconds=offset_s))
    if name is None:
        return None
    for month in (1, 7):
        season = datetime(datetime.now(UTC).year, month, 1, tzinfo=zone)
        if season.tzname() == name:
            return timezone(season.utcoffset() or timedelta())
    raise TimeError(f"is in the zone {name}, which is not the configured one; write its offset, as -06:00")
