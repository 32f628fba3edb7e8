"""Writes records as GeoJSON and CSV, a piece at a time."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain

from roadtriage_console.exports.records import Json
from roadtriage_core.damage import Damage

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def geojson(features: Iterable[Json]) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for index, feature in enumerate(features):
        yield f"{',' if index else ''}\n{json.dumps(feature)}"
    yield "\n]}\n"


def csv_lines(header: Iterable[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    for row in chain([header], rows):
        line = io.StringIO()
        cells = (
            f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
            for cell in row
        )
        csv.writer(line).writerow(cells)
        yield line.getvalue()


def clusters_csv(features: Iterable[Json]) -> Iterator[str]:
    def row(cluster: Json) -> list[object]:
        summary = [cluster[name] for name in plain]
        return [
            *summary,
            len(cluster["defect_ids"]),
            *(cluster["classes"].get(name, 0) for name in Damage),
            " ".join(cluster["defect_ids"]),
            cluster["name"],
        ]

    plain = ("rank", "id", "priority", "lat", "lon")
    return csv_lines(
        [*plain, "defects", *Damage, "defect_ids", "name"], (row(feature["properties"]) for feature in features)
    )
