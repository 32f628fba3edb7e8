"""A made-up month of reports: a table, and the pictures that it names."""

import csv
import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roadtriage_core.damage import Damage
from roadtriage_ingest.demo.scenes import draw_letter, draw_scene

NOTICE = "This is a demonstration: the pictures are drawn, not photographed, and the damage at these places is made up."

_CENTRE_LAT, _CENTRE_LON = 41.88, -87.72
_DEGREE_M = 111_195
_FIRST_TIME = datetime(2026, 3, 2, 8, tzinfo=UTC)
_HOLE, _WEB = Damage.POTHOLE, Damage.ALLIGATOR_CRACK
_ALONG, _ACROSS = Damage.LONGITUDINAL_CRACK, Damage.TRANSVERSE_CRACK
# Metres east and north of the centre, and the damage in each picture taken around there.
_NEIGHBOURHOODS: dict[tuple[int, int], list[tuple[Damage, ...]]] = {
    (-900, 500): [(_HOLE,), (_HOLE, _HOLE), (_WEB,), (_HOLE, _ACROSS), (_HOLE,), (_ALONG,), (_HOLE,)],
    (700, 900): [(_HOLE,), (_WEB,), (_ALONG,), (_HOLE, _ACROSS), (_WEB,), ()],
    (300, -600): [(_WEB,), (_HOLE,), (_ACROSS,), (_ALONG,), (_HOLE,)],
    (-1100, -900): [(_HOLE,), (_ALONG,), (_ACROSS,), (_ALONG,)],
    (1900, -200): [(_HOLE,)],
}


class _Report(NamedTuple):
    name: str
    east_north_m: tuple[float, float] | None
    jpeg: bytes | None


def draw_reports(folder: Path) -> Path:
    """Writes the pictures and the table into `folder`, the same each time, and gives the table's path."""
    table = folder / "demo.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "created", "photo", "lat", "lon"])
        for index, report in enumerate(_reports()):
            photo = f"{report.name}.jpg" if report.jpeg else ""
            if report.jpeg:
                (folder / photo).write_bytes(report.jpeg)
            created = _FIRST_TIME + timedelta(hours=19 * index)
            lat_lon = _lat_lon(*report.east_north_m) if report.east_north_m else ("", "")
            rows.writerow([report.name, created.isoformat(), photo, *lat_lon])
    return table


def _reports() -> Iterator[_Report]:
    random = np.random.default_rng(0)
    for area, ((east_m, north_m), pictures) in enumerate(_NEIGHBOURHOODS.items(), 1):
        spots = [(east_m + east, north_m + north) for east, north in random.uniform(-230, 230, (len(pictures) + 1, 2))]
        for index, damage in enumerate(pictures):
            yield _Report(f"drawn-{area}{index}", spots[index], draw_scene(10 * area + index, damage))
        if len(pictures) > 1:
            beside = (spots[0][0] + 4, spots[0][1] - 3)
            yield _Report(f"drawn-{area}0-again", beside, draw_scene(10 * area, pictures[0], viewpoint=1))
            yield _Report(f"no-photo-{area}", spots[-1], None)
    yield _Report("drawn-10-sent-from-elsewhere", (1500, 1300), draw_scene(10))
    yield _Report("drawn-no-road", (-200, 100), draw_letter())
    yield _Report("drawn-no-position", None, draw_scene(1))


def _lat_lon(east_m: float, north_m: float) -> tuple[str, str]:
    lon = _CENTRE_LON + east_m / (_DEGREE_M * math.cos(math.radians(_CENTRE_LAT)))
    return f"{_CENTRE_LAT + north_m / _DEGREE_M:.6f}", f"{lon:.6f}"
