"""The archive as files. Each is written to disk from one snapshot, so that a slow client holds no transaction open."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import sqlalchemy as sql
from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection

from roadtriage_console.exports import formats
from roadtriage_console.exports.geopackage import Layer, write_geopackage
from roadtriage_console.exports.records import (
    DEFECT_TYPES,
    Json,
    cluster_features,
    defect_features,
    iso,
    report_records,
)
from roadtriage_console.exports.segments import all_segment_features
from roadtriage_console.oversight.history import AUDIT_EVENTS
from roadtriage_console.reading.filters import Filter, FilterDep
from roadtriage_console.review.labels import write_labels
from roadtriage_contracts.city import city_map
from roadtriage_contracts.districts import Districts, reports_in
from roadtriage_contracts.history import Entry, entry
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/exports", tags=["exports"], default_response_class=StreamingResponse)
CHUNK_BYTES = 1 << 18
MEDIA_TYPES = {
    ".csv": "text/csv",
    ".geojson": "application/geo+json",
    ".gpkg": "application/geopackage+sqlite3",
    ".zip": "application/zip",
}
DEFECT_COLUMNS = list(DEFECT_TYPES)
DEFECT_COLUMNS.insert(DEFECT_COLUMNS.index("lat"), "report_ids")
DEFECT_PROPERTIES = {name: DEFECT_TYPES.get(name, list) for name in DEFECT_COLUMNS if name not in ("lat", "lon")}
CLUSTER_PROPERTIES = {"id": str, "rank": int, "priority": float, "terms": list, "defect_ids": list, "name": str}
REPORT_COLUMNS = ("id", "status", "reason", "lat", "lon", "taken_at", "place_id", "duplicate_of", "defect_ids")


@router.get("/defects.geojson")
def export_defects_as_geojson(context: ContextDep, _: Reader, chosen: FilterDep) -> StreamingResponse:
    return _text(context, "defects.geojson", lambda connection: formats.geojson(_defects(connection, chosen)))


@router.get("/clusters.geojson")
def export_clusters_as_geojson(context: ContextDep, _: Reader, chosen: FilterDep) -> StreamingResponse:
    return _text(context, "clusters.geojson", lambda connection: formats.geojson(_clusters(connection, chosen)))


@router.get("/segments.geojson")
def export_segments(context: ContextDep, _: Reader, districts: Districts) -> StreamingResponse:
    """Every street segment, with its condition where a survey has seen enough of it."""

    def features(connection: Connection) -> Iterator[str]:
        return formats.geojson(all_segment_features(connection, city_map(context, connection), districts))

    return _text(context, "segments.geojson", features)


@router.get("/clusters.csv")
def export_clusters_as_csv(context: ContextDep, _: Reader, chosen: FilterDep) -> StreamingResponse:
    return _text(context, "clusters.csv", lambda connection: formats.clusters_csv(_clusters(connection, chosen)))


@router.get("/defects.csv")
def export_defects_as_csv(context: ContextDep, _: Reader, chosen: FilterDep) -> StreamingResponse:
    def rows(connection: Connection) -> Iterator[Json]:
        for feature in _defects(connection, chosen):
            lon, lat = feature["geometry"]["coordinates"]
            yield feature["properties"] | {"lat": lat, "lon": lon}

    return _table(context, "defects.csv", DEFECT_COLUMNS, rows)


@router.get("/reports.csv")
def export_reports(context: ContextDep, _: Reader, districts: Districts) -> StreamingResponse:
    """In the order received, without reporters' words or contact details."""

    def rows(connection: Connection) -> Iterator[Json]:
        chosen = sql.select(reports.c.id).where(
            reports.c.number.in_(reports_in(districts)) if districts else sql.true()
        )
        for ids in connection.scalars(chosen.order_by(reports.c.number)).partitions(2000):
            for facts, record in sorted(report_records(connection, ids), key=lambda known: known[0].number):
                yield record | {"received_at": iso(facts.received_at)}

    return _table(context, "reports.csv", [*REPORT_COLUMNS, "received_at", "geocoded"], rows)


@router.get("/history.csv")
def export_history(context: ContextDep, _: Reader) -> StreamingResponse:
    def rows(connection: Connection) -> Iterator[Json]:
        logged = connection.execute(AUDIT_EVENTS.order_by(log.events.c.sequence))
        return (entry(events.from_row(row)).model_dump(mode="json") for row in logged)

    return _table(
        context, "history.csv", [name for name in Entry.model_fields if name not in ("decision_id", "undone")], rows
    )


@router.get("/roadtriage.gpkg")
def export_geopackage(context: ContextDep, _: Reader, chosen: FilterDep) -> StreamingResponse:
    """The layers `defects` and `clusters`."""

    def write(connection: Connection, path: Path) -> None:
        points = Layer("defects", "POINT", DEFECT_PROPERTIES, _defects(connection, chosen))
        write_geopackage(
            path, [points, Layer("clusters", "POLYGON", CLUSTER_PROPERTIES, _clusters(connection, chosen))]
        )

    return _download(context, "roadtriage.gpkg", write)


@router.get("/labels.zip")
def export_labels(context: ContextDep, _: Reader, asset: Asset = Asset.ROAD) -> StreamingResponse:
    """The photos that people decided about, as folders that `roadtriage train` reads."""
    return _download(context, "labels.zip", partial(write_labels, context.photos.store, asset))


def _defects(connection: Connection, chosen: Filter) -> Iterator[Json]:
    return defect_features(connection, *chosen.of_defects())


def _clusters(connection: Connection, chosen: Filter) -> Iterator[Json]:
    return cluster_features(connection, *chosen.of_defects())


def _table(
    context: Context, name: str, columns: list[str], rows: Callable[[Connection], Iterable[Json]]
) -> StreamingResponse:
    def cells(row: Json) -> list[object]:
        return [" ".join(row[column]) if isinstance(row[column], list) else row[column] for column in columns]

    return _text(context, name, lambda connection: formats.csv_lines(columns, map(cells, rows(connection))))


def _text(context: Context, name: str, pieces: Callable[[Connection], Iterable[str]]) -> StreamingResponse:
    def write(connection: Connection, path: Path) -> None:
        # Without the byte order mark, Excel misreads any letter outside ASCII.
        with path.open("w", encoding="utf-8-sig" if path.suffix == ".csv" else "utf-8", newline="") as file:
            file.writelines(pieces(connection))

    return _download(context, name, write)


def _download(context: Context, name: str, write: Callable[[Connection, Path], None]) -> StreamingResponse:
    with TemporaryDirectory() as folder, context.database.read() as connection:
        path = Path(folder) / name
        write(connection, path)
        file = path.open("rb")  # It outlives its name, so nothing is left behind however the download ends.
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_chunks(file), headers=headers, media_type=MEDIA_TYPES[path.suffix])


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
