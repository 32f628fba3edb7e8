"""Notes which surveys have changed, and scores their segments again once they are quiet."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import ConditionsUpdated, ReportsUpdated
from roadtriage.v1.planning_pb2 import LayerChanged
from roadtriage_contracts.city import city_map
from roadtriage_contracts.layers import LayerKind
from roadtriage_contracts.photo_boxes import BOXES
from roadtriage_contracts.status import REPORT_FACTS, Status
from roadtriage_contracts.surveys import IS_FRAME
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.segment import segmentations
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.damage import ROAD_CLASSES, Asset, Damage, State
from roadtriage_core.database import Record, execute_where_in, insert, lock, upsert
from roadtriage_core.geo.camera import Camera
from roadtriage_streets.condition import deducts
from roadtriage_streets.tables import segment_surveys, stale_surveys

QUIET = timedelta(seconds=2)
MIN_BRIGHTNESS = 0.1
_EXAMINED = (Status.ACCEPTED, Status.DUPLICATE, Status.NO_DAMAGE)
_AT = sql.func.coalesce(reports.c.taken_at, reports.c.received_at)
# A drone's photos belong to no video, so those of one day are one survey.
_SURVEY = sql.func.coalesce(reports.c.survey, sql.func.substr(sql.cast(_AT, sql.Text), 1, 10))
_OF_ROADS = (IS_FRAME, reports.c.asset == Asset.ROAD, reports.c.position_problem.is_(None))
_SURVEYS = sql.select(_SURVEY).where(*_OF_ROADS).distinct()
_DAMAGE = (
    sql.select(sightings.c.report, BOXES.c.box_xyxy, defects)
    .join(BOXES, BOXES.c.id == sightings.c.id)
    .join(defects, defects.c.id == sightings.c.defect_id)
    .where(defects.c.state != State.DISMISSED, defects.c.damage_class.in_(ROAD_CLASSES))
)


class NoteChanges:
    name = "condition"
    batch_size = 1000
    debounce = True

    def examine(self, message: ReportsUpdated | LayerChanged) -> ReportsUpdated | LayerChanged:
        return message

    def record(self, connection: Connection, findings: list[ReportsUpdated | LayerChanged]) -> list[Message]:
        numbers = {number for it in findings if isinstance(it, ReportsUpdated) for number in it.numbers}
        names = {name for (name,) in execute_where_in(connection, _SURVEYS, reports.c.number, numbers)}
        if any(isinstance(it, LayerChanged) and it.kind == LayerKind.STREETS for it in findings):
            names.update(connection.scalars(_SURVEYS))
        upsert(connection, stale_surveys, [{"survey": name, "changed_at": datetime.now(UTC)} for name in sorted(names)])
        return []


def score_stale(context: Context) -> None:
    quiet = stale_surveys.c.changed_at < datetime.now(UTC) - QUIET
    with context.database.read_autocommit() as connection:
        stale = connection.execute(sql.select(stale_surveys).where(quiet)).all()
    for survey, changed_at in stale:
        rows = _rows(context, survey)
        with context.database.write() as connection:
            lock(connection, segment_surveys.name)
            unchanged = (stale_surveys.c.survey == survey, stale_surveys.c.changed_at == changed_at)
            if connection.execute(stale_surveys.delete().where(*unchanged)).rowcount:
                connection.execute(segment_surveys.delete().where(segment_surveys.c.survey == survey))
                insert(connection, segment_surveys, rows)
                events.append(connection, [ConditionsUpdated()])


def score_all(context: Context) -> None:
    with context.database.read() as connection:
        names = connection.scalars(_SURVEYS).all()
    for survey in names:
        rows = _rows(context, survey)
        with context.database.write() as connection:
            upsert(connection, segment_surveys, rows)


def _rows(context: Context, survey: str) -> list[dict[str, object]]:
    if (streets := city_map(context).streets) is None:
        return []
    from roadtriage_streets.condition.views import Frame, Measured, score_segments

    # The first form lets a video's frames be found by their index.
    own = (reports.c.survey == survey) | (reports.c.survey.is_(None) & (survey == _SURVEY))
    with context.database.read() as connection:
        chosen = REPORT_FACTS.add_columns(segmentations.c.brightness).where(own, *_OF_ROADS)
        known = connection.execute(chosen.order_by(_AT, reports.c.number)).all()
        seen = execute_where_in(connection, _DAMAGE, sightings.c.report, [it.number for it in known])
    boxes = defaultdict(list)
    for row in seen:
        boxes[row.report].append((row.damage_class, row.box_xyxy))
    frames = [
        Frame(
            it.id,
            it.taken_at or it.received_at,
            (it.lat, it.lon),
            (it.width_px, it.height_px),
            it.camera and Camera(**it.camera),
            deducts.frame_densities(boxes[it.number], it.road_seen, it.height_px / it.width_px)
            if _usable(it)
            else None,
        )
        for it in known
    ]
    flown = {it.number for it in known if it.camera}
    measured = {
        it.id: Measured(Damage(it.damage_class), (it.lat, it.lon), it.area_m2 or it.length_m * deducts.CRACK_WIDTH_M)
        for it in seen
        if it.report in flown and (it.area_m2 or it.length_m)
    }
    scores = score_segments(streets, frames, list(measured.values()))
    return [{"segment_id": streets.ids[at], "survey": survey} | score._asdict() for at, score in scores.items()]


def _usable(facts: Record) -> bool:
    lit = facts.brightness is None or facts.brightness >= MIN_BRIGHTNESS
    return bool(facts.status in _EXAMINED and lit and facts.road_seen >= deducts.MIN_ROAD_FRACTION)
