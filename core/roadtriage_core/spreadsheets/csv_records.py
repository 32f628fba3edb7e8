"""Finds a table's header and cuts the lines under it into rows, so that a bad row never takes others with it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from types import MappingProxyType

from roadtriage_core.errors import UnreadableError
from roadtriage_core.geo.position import split_point
from roadtriage_core.spreadsheets.csv_columns import MAX_HEADING_CHARS, find_columns, squeeze

DELIMITERS = ",;\t|"
MAX_HEADER_LINE = 100
MAX_HEADINGS = 500
ROWS_TO_FIND_A_POINT = 200
MAX_LINES = 2_000_000
MAX_LINES_PER_ROW = 100
MAX_LINE_CHARS = 100_000
UNCLOSED_QUOTE = 'The row opens a quotation mark (") and does not close it.'
TOO_LONG = f"The row is over the limit of {MAX_LINE_CHARS:,} characters on one line."

Named = Mapping[str, str]
NONE_NAMED: Named = MappingProxyType({})


class NoHeaderError(UnreadableError):
    def __init__(self, message: str, headings: list[str]) -> None:
        super().__init__(message)
        self.headings = headings
        """Of the line that looks most like a header, so that a user can say what they mean."""


@dataclass(frozen=True)
class Header:
    cells: list[str]
    columns: dict[str, int]
    types: list[int]
    """A table may name a row's service in several columns, which are read together."""
    rivals: dict[str, list[str]]
    """The other headings that could have been meant for a column."""
    delimiter: str
    end: int
    """The index of the first line below it."""

    @cached_property
    def others(self) -> list[tuple[str, int]]:
        """Each heading whose cells are kept as they are, with its index."""
        taken = {at for name, at in self.columns.items() if name != "status"}
        return [
            (cell[:MAX_HEADING_CHARS] or f"Column {at + 1}", at)
            for at, cell in enumerate(self.cells)
            if at not in taken
        ]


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


def find_header(lines: list[str], named: Named = NONE_NAMED, remembered: Named = NONE_NAMED) -> Header:
    """The first line that names a position or, failing that, photos or addresses. Whatever is above it is a title.

    `named` and `remembered` give columns their headings, and only the first must all be there.
    """
    stated = re.match(r'"?sep=(.)', lines[0], re.IGNORECASE) if lines else None
    candidates = []
    for start in range(min(len(lines), MAX_HEADER_LINE)):
        for delimiter in dict.fromkeys(DELIMITERS + (stated[1].strip('"') if stated else "")):
            cells, end = _read_row(lines, start, delimiter)
            found = _columns(cells or [], {**remembered, **named}, _rows_below(lines, end, delimiter))
            if cells and ("point" in found or {"lat", "lon"} <= found.keys()):
                return _header(cells, found, named, delimiter, end)
            candidates.append((cells or [], found, delimiter, end))
    cells, found, delimiter, end = max(
        candidates,
        key=lambda it: ("photo" in it[1], "address" in it[1], len(it[1]), len(it[0])),
        default=([], {}, "", 0),
    )
    if "photo" in found or "address" in found:
        return _header(cells, found, named, delimiter, end)
    raise NoHeaderError(
        f"The table has no header with the columns lat and lon, a point, an address or photo, in its first "
        f"{MAX_HEADER_LINE} lines. It must be a CSV in UTF-8, or an .xlsx workbook. If its coordinates have other "
        "headings, name them with `--column lat=HEADING --column lon=HEADING`, or as the import's `columns`.",
        cells[:MAX_HEADINGS],
    )


def _rows_below(lines: list[str], start: int, delimiter: str) -> Iterator[list[str]]:
    for at in range(start, min(len(lines), start + ROWS_TO_FIND_A_POINT)):
        yield _read_row(lines, at, delimiter)[0] or []


def _columns(cells: list[str], named: Named, rows_below: Iterator[list[str]]) -> dict[str, list[int]]:
    """Degrees in two columns come first, then a column of points, then x and y."""
    found = find_columns(cells)
    xs, ys, points = (found.pop(name, []) for name in ("x", "y", "point"))
    # A heading such as `Location` stands for a point in one city, and for an address in the next.
    rows = list(rows_below) if points else []
    points = [at for at in points if any(at < len(row) and split_point(row[at]) for row in rows)]
    if not {"lat", "lon"} <= found.keys():
        found |= {"point": points[:1]} if points else {"lon": xs, "lat": ys} if xs and ys else {}
    if "address" in found:
        found["address"] = [at for at in found["address"] if at not in points]
    for name, heading in named.items():
        places = [at for at, cell in enumerate(cells) if cell == heading]
        places = places or [at for at, cell in enumerate(cells) if squeeze(cell) == squeeze(heading) != ""]
        if places or not heading:
            replaced = {"point": ("lat", "lon"), "lat": ("point",), "lon": ("point",)}.get(name, ()) if places else ()
            found = {other: [at for at in found[other] if at not in places] for other in found if other not in replaced}
            found[name] = places[:1] if heading else []
    return {name: places for name, places in found.items() if places}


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


def _header(cells: list[str], found: dict[str, list[int]], named: Named, delimiter: str, end: int) -> Header:
    def refusal(fault: str) -> NoHeaderError:
        return NoHeaderError(f"The table's header, on line {end}, has {fault}.", cells[:MAX_HEADINGS])

    for name, heading in named.items():
        if heading and not any(squeeze(cells[at]) == squeeze(heading) for at in found.get(name, ())):
            raise refusal(f"no heading {heading!r} to take for the column {name}")
    if ("lat" in found) != ("lon" in found) and "point" not in found:
        raise refusal("only one of the columns lat and lon")
    for name in ("lat", "lon"):
        if len(places := found.get(name, [])) > 1 and cells[places[0]].lower() == cells[places[1]].lower():
            raise refusal(f"more than one {name} column")
    types = sorted(found.pop("type", []))
    rivals = {name: [cells[at] for at in places[1:]] for name, places in found.items() if places[1:]}
    rivals.pop("description", None)  # Those that are not taken are kept all the same.
    return Header(cells, {name: places[0] for name, places in found.items()}, types, rivals, delimiter, end)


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
    if "point" in header.columns:
        cells = _cells(line, header.delimiter) or []
        return len(cells) == len(header.cells) and bool(split_point(cells[header.columns["point"]].strip()))
    cells = line.split(header.delimiter)
    if not {"lat", "lon"} <= header.columns.keys():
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
