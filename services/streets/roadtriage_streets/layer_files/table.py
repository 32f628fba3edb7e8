"""Points from a CSV."""

from pathlib import Path

import numpy as np
import shapely

from roadtriage_core.errors import UnreadableError, UserError
from roadtriage_core.geo.position import parse_degrees
from roadtriage_core.spreadsheets.csv_records import find_header, read_records, split_lines
from roadtriage_streets.layer_files.features import Features, check_size


def read(path: Path) -> Features:
    lines = split_lines(path.read_bytes())
    try:
        header = find_header(lines)
        lat_at, lon_at = header.columns["lat"], header.columns["lon"]
    except (UnreadableError, KeyError):
        raise UserError("The file is neither GeoJSON nor a UTF-8 CSV with one column lat and one column lon.") from None
    lon_lat = []
    for record in read_records(lines, header):
        cells = dict(enumerate([] if record.error else record.cells))
        lon_lat.append((parse_degrees(cells.get(lon_at, ""), "EW"), parse_degrees(cells.get(lat_at, ""), "NS")))
        check_size(len(lon_lat))
    return Features(shapely.points(np.array(lon_lat, float).reshape(-1, 2)))
