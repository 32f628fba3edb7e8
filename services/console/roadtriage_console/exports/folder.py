"""The output folder of `roadtriage run`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_console.exports import formats, records
from roadtriage_console.exports.records import Json
from roadtriage_console.exports.segments import all_segment_features
from roadtriage_console.page import write_page
from roadtriage_console.page.base_map import base_map
from roadtriage_contracts.city import city_map, map_credit
from roadtriage_contracts.status import Status
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.segment import segmentations
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in
from roadtriage_core.store.photos import preview_key

CHUNK = 1000
NAMES = (
    "reports.jsonl",
    "defects.geojson",
    "clusters.geojson",
    "clusters.csv",
    "segments.geojson",
    "index.html",
    "masks",
    "photos",
)
_NOTHING_KNOWN: Json = (
    dict.fromkeys(
        ("lat", "lon", "taken_at", "width", "height", "road_fraction", "mask", "photo", "place_id", "duplicate_of")
    )
    | dict.fromkeys(("note", "request_state", "geocoded", "accuracy_m"))
    | {"detections": [], "defect_ids": [], "models": []}
)


class Input(NamedTuple):
    source: str
    report_id: str
    status: Status | None = None
    """With `reason`, for an input that did not become a report."""
    reason: str | None = None


def write_folder(context: Context, inputs: Sequence[Input], folder: Path, *, notice: str | None = None) -> None:
    """Writes each of NAMES into an empty folder. `notice` is shown at the top of the page."""
    (folder / "masks").mkdir()
    (folder / "photos").mkdir()
    with context.database.read() as connection:
        lines = (json.dumps(line) + "\n" for line in _lines(context, connection, inputs, folder))
        _write(folder / "reports.jsonl", lines)
        open_defects = records.defect_features(connection, defects.c.state == State.OPEN)
        _write(folder / "defects.geojson", formats.geojson(open_defects))
        _write(folder / "clusters.geojson", formats.geojson(records.cluster_features(connection)))
        _write(folder / "clusters.csv", formats.clusters_csv(records.cluster_features(connection)))
        city = city_map(context, connection)
        _write(folder / "segments.geojson", formats.geojson(all_segment_features(connection, city)))
        lat_lon = np.array(connection.execute(sql.select(defects.c.lat, defects.c.lon)).all()).reshape(-1, 2)
        drawn = base_map(city, lat_lon)
    config = {"base_map_url": context.settings.base_map_url, "notice": notice, "timezone": context.timezone().key}
    write_page(folder, config | {"streets": drawn and drawn | {"credit": map_credit(context)}})


def _lines(context: Context, connection: Connection, inputs: Sequence[Input], folder: Path) -> Iterator[Json]:
    for start in range(0, len(inputs), CHUNK):
        chunk = inputs[start : start + CHUNK]
        known = records.report_records(connection, [each.report_id for each in chunk if not each.status])
        stored_masks = sql.select(segmentations.c.report, segmentations.c.mask_png)
        masks = {
            row.report: row.mask_png
            for row in execute_where_in(connection, stored_masks, segmentations.c.report, (f.number for f, _ in known))
        }
        lines = {}
        for facts, line in known:
            files: Json = {"mask": None, "photo": None}
            if facts.number in masks:
                files = {"mask": f"masks/{facts.photo_key}.png", "photo": f"photos/{facts.photo_key}.jpg"}
                (folder / f"{files['mask']}").write_bytes(masks[facts.number])
                (folder / f"{files['photo']}").write_bytes(
                    context.photos.store.get(preview_key(facts.photo_key)) or b""
                )
            lines[facts.id] = line | files
        for each in chunk:
            if each.status:
                yield {
                    "id": each.report_id,
                    "source": each.source,
                    "status": each.status,
                    "reason": each.reason,
                } | _NOTHING_KNOWN
            else:
                yield lines[each.report_id] | {"source": each.source}


def _write(path: Path, pieces: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
