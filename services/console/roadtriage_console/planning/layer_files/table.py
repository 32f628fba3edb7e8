"""Points from a CSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from roadtriage_console.planning.layer_files.features import Feature
from roadtriage_core.errors import UserError

MAX_HEADER_LINE = 100
HEADINGS = (("lat", "latitude"), ("lon", "long", "lng", "longitude"))


def points(data: bytes) -> Iterator[Feature]:
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace", newline="")
    try:
        delimiter, width, lat_at, lon_at = _header(lines)
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            if any(cells[width:]):  # Its columns have shifted: 29,7 is not latitude 29, longitude 7.
                yield Feature([])
            elif any(cell.strip() for cell in cells):
                yield _point(cells, lat_at, lon_at)
    except csv.Error as error:
        raise UserError(f"The table is not valid CSV; check its quotation marks: {error}.") from error


def _header(lines: Iterator[str]) -> tuple[str, int, int, int]:
    """Of the first line that names both coordinates: its delimiter, its number of cells and those two columns."""
    for line in islice(lines, MAX_HEADER_LINE):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [re.split(r"[(\[]", cell)[0].strip().lower() for cell in cells]
            lats, lons = ([at for at, name in enumerate(names) if name in known] for known in HEADINGS)
            if len(lats) == len(lons) == 1:
                return delimiter, len(cells), lats[0], lons[0]
    raise UserError("The file is neither GeoJSON nor a UTF-8 CSV whose header has one column lat and one column lon.")


def _point(cells: list[str], lat_at: int, lon_at: int) -> Feature:
    try:
        lat, lon = (float(cells[at].replace(",", ".").replace("\N{MINUS SIGN}", "-")) for at in (lat_at, lon_at))
    except (ValueError, IndexError):
        return Feature([])
    return Feature([(lat, lon)])
