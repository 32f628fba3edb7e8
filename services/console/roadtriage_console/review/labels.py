"""Photos that people decided about, as training data: the detector's boxes with their corrections."""

from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_console.exports.formats import csv_lines
from roadtriage_core.damage import Asset, Damage, State
from roadtriage_core.database import Record, among
from roadtriage_core.photos import preview_key
from roadtriage_core.status import MIN_ROAD_FRACTION, REPORT_FACTS, Ruling, Status, place_id
from roadtriage_core.store import Store
from roadtriage_core.tables.dedupe import anchors, decisions, defects, rulings, sightings
from roadtriage_core.tables.ingest import reports
from roadtriage_core.tables.vision import detections, inspections
from roadtriage_core.web import Problem

DAMAGE_FOLDER, NO_ROAD_FOLDER = "reviewed", "reviewed_notroad"

_ANCHORED = sql.select(sightings.c.report).where(sightings.c.id.in_(sql.select(anchors.c.sighting)))
_DECIDED = (
    REPORT_FACTS.add_columns(inspections.c.detection_count)
    .where(reports.c.photo_key.is_not(None), rulings.c.ruling.is_not(None) | reports.c.number.in_(_ANCHORED))
    .order_by(reports.c.number)
)
_SEEN = sql.select(sightings.c.id, sightings.c.report, defects.c.state, defects.c.damage_class).add_columns(
    detections.c.damage_class.label("detected_class"), detections.c.box_xyxy
)
_SEEN = _SEEN.select_from(
    sightings.join(defects, defects.c.id == sightings.c.defect_id).outerjoin(
        detections, detections.c.id == sightings.c.id
    )
).order_by(sightings.c.id)


def write_labels(store: Store, asset: Asset, connection: Connection, path: Path) -> None:
    decided = connection.execute(_DECIDED.where(reports.c.asset == asset)).all()
    seen: defaultdict[int, list[Record]] = defaultdict(list)
    for row in among(connection, _SEEN, sightings.c.report, (facts.number for facts in decided)):
        seen[row.report].append(row)
    reclassified = _reclassified(connection)
    scenes: dict[str, str | None] = {}
    with ZipFile(path, "w") as archive:
        for facts in {facts.photo_key: facts for facts in reversed(decided)}.values():  # The first to send it counts.
            name = facts.photo_key
            no_road = _is_no_road(facts)
            lines = None if no_road else _lines(facts, seen[facts.number], reclassified)
            jpeg = store.get(preview_key(name)) if no_road or lines is not None else None
            if jpeg and no_road:
                archive.writestr(f"{NO_ROAD_FOLDER}/{name}.jpg", jpeg)
            elif jpeg:
                archive.writestr(f"{DAMAGE_FOLDER}/images/{name}.jpg", jpeg)
                archive.writestr(f"{DAMAGE_FOLDER}/labels/{name}.txt", "".join(lines or ()))
                scenes[name] = place_id(facts)
        if not archive.namelist():
            raise Problem(404, f"No {asset} photo has a decision that makes a label yet.")
        archive.writestr(f"{DAMAGE_FOLDER}/classes.txt", "".join(f"{name}\n" for name in asset.classes))
        # Photos of one place are one scene, so that training keeps them on one side of its split.
        archive.writestr(f"{DAMAGE_FOLDER}/manifest.csv", "".join(csv_lines(("name", "scene"), scenes.items())))


def _is_no_road(facts: Record) -> bool:
    """Only when the segmenter and a person agree: a report may be dismissed for many reasons."""
    flagged = facts.asset == Asset.ROAD and facts.road_seen is not None and facts.road_seen < MIN_ROAD_FRACTION
    return bool(flagged and facts.ruling == Ruling.DISMISSED)


def _lines(facts: Record, seen: list[Record], reclassified: set[int]) -> list[str] | None:
    """The photo's YOLO lines; None if it may show damage that has no box."""
    classes, lines = Asset(facts.asset).classes, []
    if not seen:
        return [] if facts.ruling == Ruling.DISMISSED and facts.detection_count == 0 else None
    for row in (row for row in seen if row.state != State.DISMISSED):
        if row.box_xyxy is None:
            return None
        # Unless a person changed it, the class is this photo's own: a crack's direction depends on the view.
        damage = Damage(row.damage_class if row.id in reclassified else row.detected_class)
        if damage not in classes:
            return None
        x1, y1, x2, y2 = row.box_xyxy
        lines.append(f"{classes.index(damage)} {(x1 + x2) / 2:.6f} {(y1 + y2) / 2:.6f} {x2 - x1:.6f} {y2 - y1:.6f}\n")
    return None if facts.status == Status.NO_ROAD else lines


def _reclassified(connection: Connection) -> set[int]:
    """The sightings of every defect whose class a person chose."""
    stored = connection.execute(sql.select(decisions.c.id, decisions.c.body))
    ids = [row.id for row in stored if DecisionMade.FromString(row.body).HasField("reclassify")]
    anchored = sql.select(sightings.c.defect_id).where(sightings.c.id == anchors.c.sighting)
    defect_ids = (row.defect_id for row in among(connection, anchored, anchors.c.decision, ids))
    return {row.id for row in among(connection, sql.select(sightings.c.id), sightings.c.defect_id, defect_ids)}
