"""Turns the rows of a table into submissions."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from roadtriage_core.damage import Damage
from roadtriage_core.errors import UnreadableError
from roadtriage_core.spreadsheets.csv_columns import squeeze
from roadtriage_core.spreadsheets.csv_records import (
    Header,
    NoHeaderError,
    Record,
    find_header,
    read_records,
    split_lines,
)
from roadtriage_core.times import EITHER_ORDER, TimeError, day_comes_first, is_in_the_future, parse_time
from roadtriage_ingest.rows import workbook
from roadtriage_ingest.rows.cells import Row, is_footer, other_cells, read_row
from roadtriage_ingest.rows.options import OTHER_SERVICE, StatusMeaning, TableOptions
from roadtriage_ingest.rows.positions import Coordinates, Positions, coordinates_of, quote
from roadtriage_ingest.rows.stand_ins import Point, stand_in_points
from roadtriage_ingest.rows.statuses import marks_closed, marks_duplicate, status_meaning
from roadtriage_ingest.rows.summary import MAX_VALUES, OddRows, StatusCount, TableSummary, TypeCount, remarks_on
from roadtriage_ingest.rows.types import SEPARATOR, damage_named, type_meaning
from roadtriage_ingest.submission import Request, Submission

MAX_TABLE_BYTES = 100_000_000
MAX_ID_CHARS = 200
DATED = ("created", "time", "closed", "updated")
SURVEYED = (*DATED, "lat", "lon", "point", "address")
STAND_IN = "Rows on many different streets have this very position, so it is a geocoder's default."


@dataclass
class TableReader:
    """Reads tables in one way, and keeps a summary of each."""

    zone: ZoneInfo
    options: TableOptions = field(default_factory=TableOptions)
    remembered: TableOptions = field(default_factory=TableOptions)
    """From the source's earlier imports. A heading that is named here need not be in the table."""
    stand_ins: set[Point] = field(default_factory=set)
    summaries: dict[str, TableSummary] = field(default_factory=dict)

    def read(self, data: bytes, name: str, folder: Path) -> Iterator[Submission]:
        """A submission for each row, or a single one with an error if the table as a whole cannot be read.

        Photos are looked for in `folder`.
        """
        options = self.options.over(self.remembered)
        summary = self.summaries[name] = TableSummary(name=name, timezone=(options.timezone or self.zone).key)
        try:
            table = _Table(*self._open(data, summary), options, options.timezone or self.zone, summary)
        except UnreadableError as error:
            summary.error, summary.headings = str(error), summary.headings or getattr(error, "headings", [])
            yield Submission(name, error=str(error))
            return
        self.stand_ins |= table.stand_ins()
        yield from table.submissions(folder, self.stand_ins)

    def _open(self, data: bytes, summary: TableSummary) -> tuple[list[str], Header]:
        if not data:
            raise UnreadableError("The file is empty.")
        if len(data) > MAX_TABLE_BYTES:
            raise UnreadableError(f"The table is over the limit of {MAX_TABLE_BYTES // 10**6} MB; split it in several.")
        sheets = workbook.sheets(data) if data.startswith(workbook.SIGNATURE) else [("", split_lines(data))]
        tables, errors = {}, []
        for sheet, lines in sheets:
            try:
                tables[sheet] = lines, find_header(lines, self.options.columns, self.remembered.columns)
            except NoHeaderError as error:
                errors.append(error)
        if not tables:
            raise errors[0] if errors else UnreadableError("The workbook has no visible sheet.")
        first, *others = tables
        if others:
            summary.remarks.append(f"Only the sheet {quote(first)} is read, and not {', '.join(map(quote, others))}.")
        return tables[first]


class _Table:
    def __init__(
        self, lines: list[str], header: Header, options: TableOptions, zone: ZoneInfo, summary: TableSummary
    ) -> None:
        self._lines, self._header, self._zone, self._summary = lines, header, zone, summary
        summary.headings = header.cells
        summary.columns = {name: [header.cells[at]] for name, at in header.columns.items()}
        summary.columns |= {"type": [header.cells[at] for at in header.types]} if header.types else {}
        for name, rivals in header.rivals.items():
            summary.remarks.append(
                f"{quote(summary.columns[name][0])} was taken for `{name}`, but {' or '.join(map(quote, rivals))} "
                f"could be meant. `--column {name}=HEADING`, or the import's `columns`, settles it."
            )
        if "address" in header.columns and header.columns.keys().isdisjoint(("lat", "point", "photo")):
            summary.remarks.append(
                "No coordinates were found, so each row is placed by its address, which needs the city's streets. "
                "If the table has coordinates, name them with `--column lat=HEADING --column lon=HEADING`."
            )
        self._positions = Positions(self._rows(header), options.crs)
        summary.crs = options.crs if self._positions.projected else None
        dates, self._addresses = self._survey()
        proven = day_comes_first(dates)
        self._day_first = summary.day_first = options.day_first if proven is None else proven
        types = {squeeze(value): meaning for value, meaning in options.types.items()}
        statuses = {squeeze(value): meaning for value, meaning in options.statuses.items()}
        self._type_meaning = cache(lambda cells: type_meaning(cells, types))
        self._status_meaning = cache(lambda status: statuses.get(squeeze(status)) or status_meaning(status))

    def _survey(self) -> tuple[set[str], dict[Coordinates, set[str]]]:
        """What only all the rows together can show: the dates, and the addresses that are given for each position."""
        dates: set[str] = set()
        addresses: defaultdict[Coordinates, set[str]] = defaultdict(set)
        wanted = {name: at for name, at in self._header.columns.items() if name in SURVEYED}
        for row in self._rows(replace(self._header, columns=wanted, types=[])):
            dates.update(row[name] for name in DATED if name in row)
            if "address" in row:
                addresses[coordinates_of(row)].add(row["address"])
        return dates, addresses

    def stand_ins(self) -> set[Point]:
        shared = ((self._positions.at(texts), own) for texts, own in self._addresses.items() if len(own) > 1)
        found = stand_in_points(((at.lat, at.lon), it) for at, own in shared if at.lat and at.lon for it in own)
        for (lat, lon), streets in found.items():
            self._summary.stand_in_points.append((lat, lon))
            self._summary.remarks.append(
                f"Rows on {streets:,} different streets lie at {lat}, {lon}, so that is taken for a geocoder's "
                "default, and they need a location."
            )
        return set(found)

    def submissions(self, folder: Path, stand_ins: set[Point]) -> Iterator[Submission]:
        summary, types, statuses = self._summary, Counter[tuple[str, ...]](), Counter[str]()
        odd = OddRows()
        for record in read_records(self._lines, self._header):
            source = f"{summary.name}:{record.line}"
            row, kinds = read_row(record, self._header)
            if is_footer(record, row):
                odd.footer_lines.append(record.line)
                continue
            summary.row_count += 1
            found = Submission(source, error=record.error)
            if not record.error:
                found = self._submission(source, record, row, kinds, folder)
            if found.error:
                summary.unread_cells |= {*record.cells, *re.split(r'[,;|\t"\r\n]+', self._lines[record.line - 1])}
            elif found.request:
                types[kinds] += "class" not in row
                statuses[row.get("status", "")] += not found.other_service
                odd.either_order += EITHER_ORDER in (found.time_problem or "") and not found.other_service
                odd.duplicates += marks_duplicate(row.get("duplicate", "")) and not found.other_service
                is_repair = found.request.outcome == "repaired" and not found.other_service
                odd.undated_repairs += is_repair and not found.request.closed_at
            yield replace(found, position_problem=STAND_IN) if (found.lat, found.lon) in stand_ins else found
        self._count(+types, +statuses)
        summary.remarks += remarks_on(summary, odd)

    def _count(self, types: Counter[tuple[str, ...]], statuses: Counter[str]) -> None:
        summary = self._summary
        summary.types = [
            TypeCount(value=SEPARATOR.join(cells), count=count, meaning=self._type_meaning(cells))
            for cells, count in types.most_common(MAX_VALUES)
            if cells
        ]
        summary.statuses = [
            StatusCount(value=value, count=count, meaning=self._status_meaning(value))
            for value, count in statuses.most_common(MAX_VALUES)
            if value
        ]

    def _rows(self, wanted: Header) -> Iterator[Row]:
        return (read_row(record, wanted)[0] for record in read_records(self._lines, self._header))

    def _submission(self, source: str, record: Record, row: Row, kinds: tuple[str, ...], folder: Path) -> Submission:
        position, created = self._positions.of(row), row.get("created", "")
        if ":" not in created:  # The time of day may have a column of its own.
            created = f"{created} {row.get('time', '')}".strip()
        created_at, no_time = self._time(created, self._zone)
        outcome = self._outcome(row)
        closed_at, no_closing_time = self._time(row.get("closed", ""), self._zone) if outcome else (None, None)
        sender_id, no_id = _sender_id(row)
        meaning = damage_named(row["class"]) if "class" in row else self._type_meaning(kinds)
        no_class = f"The class {quote(row['class'])} is not one of {', '.join(Damage)}." if "class" in row else None
        photo, no_photo = (None, None) if meaning == OTHER_SERVICE else _photo(row, folder)
        request = Request(
            outcome=outcome,
            closed_at=closed_at,
            updated_at=self._time(row.get("updated", ""), self._zone)[0],
            written_time=None if sender_id else self._time(created, UTC)[0] or created_at,
            address=row.get("address"),
            description=row.get("description"),
            details=other_cells(record, self._header),
        )
        return Submission(
            source,
            photo=photo,
            sender_id=sender_id,
            lat=position.lat,
            lon=position.lon,
            accuracy_m=None if position.lat is None else _accuracy_m(row),
            taken_at=created_at,
            claimed=meaning if isinstance(meaning, Damage) else None,
            request=request,
            other_service=SEPARATOR.join(kinds) if meaning == OTHER_SERVICE else None,
            error=no_photo or (None if meaning else no_class) or no_id,
            position_problem=position.problem,
            time_problem=no_time or (no_closing_time if re.search(r"\d{2}", row.get("closed", "")) else None),
        )

    def _outcome(self, row: Row) -> StatusMeaning | None:
        """None while it is open. A request that is open again often keeps its old closing date, so its status wins."""
        if marks_duplicate(row.get("duplicate", "")):
            return "duplicate"
        if "status" in row:
            meaning: StatusMeaning | None = self._status_meaning(row["status"])
            return None if meaning == "open" else meaning
        return "repaired" if marks_closed(row.get("closed", "")) else None

    def _time(self, text: str, zone: tzinfo) -> tuple[datetime | None, str | None]:
        if not text:
            return None, None
        try:
            time = parse_time(text, zone, self._day_first)
        except TimeError as error:
            return None, f"The time {quote(text)} {error}."
        return (None, f"The time {quote(text)} is in the future.") if is_in_the_future(time) else (time, None)


def _accuracy_m(row: Row) -> float | None:
    if "accuracy" not in row:
        return None
    with suppress(ValueError):
        number, unit = re.subn(r"\s*km$", "", row["accuracy"].lower())
        number = re.sub(r",(?=\d{3}\b)", "", number.removesuffix("m"))
        accuracy_m = float(number.replace(",", ".")) * (1000 if unit else 1)
        if 0 < accuracy_m < math.inf:
            return accuracy_m
    return None


def _photo(row: Row, folder: Path) -> tuple[Path | None, str | None]:
    if "photo" not in row or row["photo"].lower().startswith(("http://", "https://")):
        return None, None
    path = folder / row["photo"].replace("\\", "/")
    if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long or a folder that is locked.
        return path, None
    return None, f"The photo {quote(row['photo'])} was not found; its path is taken from the table's folder."


def _sender_id(row: Row) -> tuple[str | None, str | None]:
    text = row.get("id")
    # A spreadsheet rounds a long id to 1.01E+11, which would make many reports one.
    if text is None or re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", text):
        return None, None
    if len(text) > MAX_ID_CHARS or "\0" in text:
        return None, f"The id {quote(text)} is not text of at most {MAX_ID_CHARS} characters."
    return text, None
