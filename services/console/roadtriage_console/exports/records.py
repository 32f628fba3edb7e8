"""Reports, defects and clusters in their public shape."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, get_args

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts import status
from roadtriage_contracts.defect import Defect
from roadtriage_contracts.photo_boxes import BOXES
from roadtriage_contracts.ranked_defects import DEFECTS
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.prioritise import RANK_ORDER, clusters, members
from roadtriage_core.database import Record, execute_where_in

Json = dict[str, Any]

DEFECT_TYPES: dict[str, Any] = {
    "class" if name == "damage_class" else name: (get_args(field.annotation) or [field.annotation])[0]
    for name, field in Defect.model_fields.items()
}
"""The type of each of a defect's fields, by the name that it has in files."""
_DEFECT_NAMES = list(DEFECT_TYPES)
_DEFECT_TIMES = [name for name, kind in DEFECT_TYPES.items() if kind is datetime]


def iso(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds").replace("+00:00", "Z") if time else None


def report_records(connection: Connection, ids: Collection[str]) -> list[tuple[Record, Json]]:
    """Each report's row of `REPORT_FACTS`, and its public fields."""
    known = execute_where_in(connection, status.REPORT_FACTS, reports.c.id, ids)
    numbers = [facts.number for facts in known]
    found: defaultdict[int, list[Record]] = defaultdict(list)
    by_confidence = sql.select(BOXES).order_by(BOXES.c.confidence.desc(), BOXES.c.id)
    for row in execute_where_in(connection, by_confidence, BOXES.c.report, numbers):
        found[row.report].append(row)
    seen: defaultdict[int, dict[int, Record]] = defaultdict(dict)
    for row in execute_where_in(
        connection, sql.select(sightings).order_by(sightings.c.id), sightings.c.report, numbers
    ):
        seen[row.report][row.id] = row
    return [
        (facts, _report(facts, found[facts.number] if facts.width_px else [], seen[facts.number])) for facts in known
    ]


def _report(facts: Record, found: list[Record], seen: dict[int, Record]) -> Json:
    size = (facts.width_px, facts.height_px) * 2
    return {
        "id": facts.id,
        "source": facts.source,
        "status": facts.status,
        "reason": status.reason(facts),
        "note": status.position_note(facts),
        "request_state": facts.request_state,
        "lat": facts.lat,
        "lon": facts.lon,
        "geocoded": facts.geocoded,
        "accuracy_m": facts.accuracy_m,
        "taken_at": iso(facts.taken_at),
        "width": facts.width_px,
        "height": facts.height_px,
        "road_fraction": facts.road_fraction,
        "detections": [
            {
                "class": row.damage_class,
                "confidence": round(row.confidence, 6),
                "box_xyxy": [round(share * side, 1) for share, side in zip(row.box_xyxy, size, strict=True)],
                "drawn": row.drawn,
                **_sighting(seen.get(row.id)),
            }
            for row in found
        ],
        "place_id": status.place_id(facts),
        "duplicate_of": status.duplicate_of(facts),
        "defect_ids": list(dict.fromkeys(row.defect_id for row in seen.values())),
        "models": sorted({facts.segmenter, *(row.model for row in found), facts.detector} - {None}),
    }


def _sighting(row: Record | None) -> Json:
    """Only a drone's detection has a size, and with it a place of its own."""
    placed = row is not None and (row.length_m, row.area_m2) != (None, None)
    ground = {name: getattr(row, name) if placed else None for name in ("lat", "lon", "length_m", "area_m2")}
    return {"defect_id": row.defect_id if row else None} | ground


def defect_features(connection: Connection, *conditions: sql.ColumnElement[bool]) -> Iterator[Json]:
    chosen = DEFECTS.where(*conditions)
    for rows in connection.execute(chosen.order_by(defects.c.id)).partitions(2000):
        report_ids: defaultdict[str, dict[str, None]] = defaultdict(dict)
        seen = sql.select(sightings.c.defect_id, sightings.c.report_id).order_by(sightings.c.id)
        for sighting in execute_where_in(connection, seen, sightings.c.defect_id, (row.id for row in rows)):
            report_ids[sighting.defect_id][sighting.report_id] = None
        for row in rows:
            properties: Json = dict(zip(_DEFECT_NAMES, row, strict=True)) | {"report_ids": list(report_ids[row.id])}
            properties |= {name: iso(properties[name]) for name in _DEFECT_TIMES}
            properties["confidence"] = row.confidence and round(row.confidence, 6)
            yield _feature({"type": "Point", "coordinates": [properties.pop("lon"), properties.pop("lat")]}, properties)


def cluster_features(connection: Connection, *conditions: sql.ColumnElement[bool]) -> Iterator[Json]:
    """The most urgent first, each with those of its defects that meet the conditions, if it has any."""
    ranked = sql.select(clusters, sql.func.row_number().over(order_by=RANK_ORDER).label("rank")).order_by(*RANK_ORDER)
    inside = sql.select(members.c.cluster_id, members.c.defect_id, defects.c.damage_class).where(*conditions)
    inside = inside.join(defects, defects.c.id == members.c.defect_id).order_by(members.c.rank_in_cluster)
    for rows in connection.execute(ranked).partitions(500):
        defect_ids: defaultdict[str, list[str]] = defaultdict(list)
        classes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for member in execute_where_in(connection, inside, members.c.cluster_id, (row.id for row in rows)):
            defect_ids[member.cluster_id].append(member.defect_id)
            classes[member.cluster_id][member.damage_class] += 1
        for row in (row for row in rows if row.id in defect_ids):
            properties = {
                name: getattr(row, name) for name in ("id", "name", "rank", "priority", "lat", "lon", "terms")
            }
            outline = {"type": "Polygon", "coordinates": [row.outline_lon_lat]}
            yield _feature(outline, properties | {"defect_ids": defect_ids[row.id], "classes": classes[row.id]})


def _feature(geometry: Json, properties: Json) -> Json:
    return {"type": "Feature", "id": properties["id"], "geometry": geometry, "properties": properties}
