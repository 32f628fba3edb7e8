"""Turns the rows of a CSV into submissions."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from roadtriage_core.csv_columns import damage_named, is_closed
from roadtriage_core.csv_records import Header, Record, find_header, read_records, split_lines
from roadtriage_core.damage import Damage
from roadtriage_core.errors import UnreadableError
from roadtriage_core.position import parse_degrees, position_problem
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.times import TimeError, day_comes_first, parse_time

MAX_TABLE_BYTES = 100_000_000
MAX_ID_CHARS = 200
BLANKS = frozenset({"", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"})

Row = dict[str, str]


def read_table(data: bytes, name: str, zone: ZoneInfo, folder: Path) -> Iterator[Submission]:
    """One submission for each row, or a single one with an error if the table as a whole cannot be read.

    Photos are looked for in `folder`.
    """
    try:
        lines, header = _open(data)
    except UnreadableError as error:
        yield Submission(name, error=str(error))
        return
    rows = (_row(record, header) for record in read_records(lines, header))
    day_first = day_comes_first(row.get(column, "") for row in rows for column in ("created", "time", "closed"))
    for record in read_records(lines, header):
        source = f"{name}:{record.line}"
        if record.error:
            yield Submission(source, error=record.error)
        else:
            yield _submission(source, _row(record, header), zone, day_first, folder)


def _open(data: bytes) -> tuple[list[str], Header]:
    if not data:
        raise UnreadableError("The file is empty.")
    if len(data) > MAX_TABLE_BYTES:
        raise UnreadableError(f"The table is over the limit of {MAX_TABLE_BYTES // 10**6} MB; split it into several.")
    lines = split_lines(data)
    return lines, find_header(lines)


def _row(record: Record, header: Header) -> Row:
    """The known columns that have a value."""
    cells = ((column, _unguard(record.cells[at])) for column, at in header.columns.items() if at < len(record.cells))
    return {column: cell for column, cell in cells if cell.lower() not in BLANKS}


def _unguard(cell: str) -> str:
    """Drops the marks that tell a spreadsheet to keep a value as text: '007 and ="007"."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell.removeprefix("'")


def _submission(source: str, row: Row, zone: ZoneInfo, day_first: bool | None, folder: Path) -> Submission:
    lat, lon, no_position = _position(row)
    taken_at, no_time = _time(row, zone, day_first)
    photo, no_photo = _photo(row, folder)
    claimed, no_class = _claim(row)
    sender_id, no_id = _sender_id(row)
    return Submission(
        source,
        photo=photo,
        sender_id=sender_id,
        lat=lat,
        lon=lon,
        accuracy_m=None if lat is None else _accuracy_m(row),
        taken_at=taken_at,
        closed=is_closed(row.get("status", ""), row.get("closed", "")),
        claimed=claimed,
        error=no_photo or no_class or no_id,
        position_problem=no_position,
        time_problem=no_time,
    )


def _position(row: Row) -> tuple[float | None, float | None, str | None]:
    if "lat" not in row and "lon" not in row:
        return None, None, None
    degrees = []
    for column, axis, hemispheres in (("lat", "latitude", "NS"), ("lon", "longitude", "EW")):
        if column not in row:
            return None, None, f"The row has no {axis}."
        value = parse_degrees(row[column], hemispheres)
        if value is None:
            return None, None, f"The {axis} {_quote(row[column])} is not a number of degrees."
        degrees.append(value)
    lat, lon = degrees
    problem = position_problem(lat, lon, None)
    return (None, None, problem) if problem else (lat, lon, None)


def _accuracy_m(row: Row) -> float | None:
    with suppress(KeyError, ValueError):
        accuracy_m = float(row["accuracy"].removesuffix("m").replace(",", "."))
        if 0 < accuracy_m < math.inf:
            return accuracy_m
    return None


def _time(row: Row, zone: ZoneInfo, day_first: bool | None) -> tuple[datetime | None, str | None]:
    text = row.get("created", "")
    if ":" not in text:  # The time of day may have a column of its own.
        text = f"{text} {row.get('time', '')}".strip()
    if not text:
        return None, None
    try:
        return parse_time(text, zone, day_first), None
    except TimeError as error:
        return None, f"The time {_quote(text)} {error}."


def _photo(row: Row, folder: Path) -> tuple[Path | None, str | None]:
    if "photo" not in row or row["photo"].lower().startswith(("http://", "https://")):
        return None, None
    path = folder / row["photo"].replace("\\", "/")
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long or a folder that is locked.
        return path, None
    return None, f"The photo {_quote(row['photo'])} was not found; its path is taken from the table's folder."


def _claim(row: Row) -> tuple[Damage | None, str | None]:
    if "class" not in row:  # A portal's own categories are much wider than damage, so an unknown one is no mistake.
        return (damage_named(row["category"]) if "category" in row else None), None
    if damage := damage_named(row["class"]):
        return damage, None
    return None, f"The class {_quote(row['class'])} is not one of {', '.join(Damage)}."


def _sender_id(row: Row) -> tuple[str | None, str | None]:
    text = row.get("id")
    # A spreadsheet rounds a long id to 1.01E+11, which would make many reports one.
    if text is None or re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", text):
        return None, None
    if len(text) > MAX_ID_CHARS or "\0" in text:
        return None, f"The id {_quote(text)} is not text of at most {MAX_ID_CHARS} characters."
    return text, None


def _quote(cell: str) -> str:
    return repr(cell if len(cell) <= 80 else f"{cell[:80]}…")
