"""Finds a table's header and cuts the lines under it into rows, so that a bad row never takes others with it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from roadtriage_core.csv_columns import find_columns
from roadtriage_core.errors import UnreadableError

DELIMITERS = ",;\t|"
MAX_HEADER_LINE = 100
MAX_LINES = 2_000_000
MAX_LINES_PER_ROW = 100
MAX_LINE_CHARS = 100_000
UNCLOSED_QUOTE = 'The row opens a quotation mark (") and does not close it.'
TOO_LONG = f"The row is over the limit of {MAX_LINE_CHARS:,} characters on one line."


@dataclass(frozen=True)
class Header:
    cells: list[str]
    columns: dict[str, int]
    delimiter: str
    end: int
    """The index of the first line below it."""


@dataclass(frozen=True)
class Record:
    line: int
    """Where the row starts, counting from 1."""
    cells: list[str]
    error: str | None = None


def split_lines(data: bytes) -> list[str]:
    # Escapes keep two ids that are not UTF-8 distinct, where replacement characters would make them one.
    lines = list(islice(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace"), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise UnreadableError(f"The table is over the limit of {MAX_LINES:,} lines; split it into several.")
    return lines


def find_header(lines: list[str]) -> Header:
    """The first line that names both coordinates or, failing that, photos. Whatever is above it is a title."""
    stated = re.match(r'"?sep=(.)', lines[0], re.IGNORECASE) if lines else None
    candidates = []
    for start in range(min(len(lines), MAX_HEADER_LINE)):
        for delimiter in dict.fromkeys(DELIMITERS + (stated[1].strip('"') if stated else "")):
            cells, end = _read_row(lines, start, delimiter)
            found = find_columns(cells or [])
            if cells and "lat" in found and "lon" in found:
                return _header(cells, found, delimiter, end)
            if cells and "photo" in found:
                candidates.append((cells, found, delimiter, end))
    if not candidates:
        raise UnreadableError(
            f"The table has no header with the columns lat and lon, or photo, in its first {MAX_HEADER_LINE} lines. "
            "It must be a CSV in UTF-8."
        )
    return _header(*max(candidates, key=lambda candidate: len(candidate[1])))


def read_records(lines: list[str], header: Header) -> Iterator[Record]:
    """Skips blank rows, and the header where files that were joined repeat it."""
    start = header.end
    while start < len(lines):
        cells, end = _read_row(lines, start, header.delimiter)
        if cells is None or _encloses_rows(lines[start:end], header):
            yield Record(start + 1, [], TOO_LONG if len(lines[start]) > MAX_LINE_CHARS else UNCLOSED_QUOTE)
            end = start + 1
        elif any(cells) and cells != header.cells:
            yield Record(start + 1, cells, _overflow(cells, header))
        start = end


def _header(cells: list[str], found: dict[str, list[int]], delimiter: str, end: int) -> Header:
    if ("lat" in found) != ("lon" in found):
        raise UnreadableError(f"The table's header, on line {end}, has only one of the columns lat and lon.")
    for column in ("lat", "lon"):
        if len(found.get(column, ())) > 1:
            raise UnreadableError(f"The table's header, on line {end}, has more than one {column} column.")
    return Header(cells, {column: indexes[0] for column, indexes in found.items()}, delimiter, end)


def _read_row(lines: list[str], start: int, delimiter: str) -> tuple[list[str] | None, int]:
    """The cells of the row at `start`, or None if it is too long or unclosed, and the index of the next line."""
    end = start + 1
    if len(lines[start]) > MAX_LINE_CHARS:
        return None, end
    cells = _cells(lines[start], delimiter)
    if cells is None:
        reader = csv.reader(
            lines[start : start + MAX_LINES_PER_ROW], delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            cells, end = next(reader), start + reader.line_num
        except csv.Error:
            return None, end
    return [cell.strip().strip("\ufeff\u200b") for cell in cells], end


def _cells(line: str, delimiter: str) -> list[str] | None:
    """The cells of a row that is all on this line."""
    if '"' not in line:
        return line.split(delimiter)
    reader = csv.reader([line, ""], delimiter=delimiter, skipinitialspace=True)
    cells = next(reader)
    return cells if reader.line_num == 1 else None


def _encloses_rows(lines: list[str], header: Header) -> bool:
    """Whether two stray quotation marks have joined rows, as opposed to one cell running over several lines."""
    # After a first cell of several lines, the rest of the row rightly stands where a whole row's cells would.
    first_is_whole = lines[0].count(header.delimiter) >= len(header.cells) - 1
    return sum(_is_row(line, header) for line in lines[1:]) > (not first_is_whole)


def _is_row(line: str, header: Header) -> bool:
    cells = line.split(header.delimiter)
    if "lat" not in header.columns:
        return len(cells) >= len(header.cells)
    indexes = header.columns["lat"], header.columns["lon"]
    return all(index < len(cells) and re.fullmatch(r'\s*-?\d+[.,]\d+"?\s*', cells[index]) for index in indexes)


def _overflow(cells: list[str], header: Header) -> str | None:
    """Spare cells mean that columns have shifted, unless they are empty: 29,7 is not latitude 29, longitude 7."""
    spare = cells[len(header.cells) :]
    if spare and (any(spare) or ("lat" in header.columns and cells[header.columns["lat"]].lstrip("-").isdigit())):
        return (
            f"The row has {len(cells)} cells and the header has {len(header.cells)}; "
            f"put quotation marks around any value that contains {header.delimiter!r}."
        )
    return None
