"""The third stage: keeps people's decisions, tied to the sightings that they were about."""

from collections.abc import Collection
from datetime import UTC

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage.v1.pipeline_pb2 import SightingsDecided
from roadtriage_contracts.sighting_ids import CLAIM_INDEX, index_of, report_of
from roadtriage_contracts.views.dedupe import DISMISSED
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.context import Context
from roadtriage_core.database import Record, execute_where_in, insert, lock
from roadtriage_dedupe.linking import relink
from roadtriage_dedupe.regroup import LOCK, regroup
from roadtriage_dedupe.report_decisions import follow_latest, number_boxes
from roadtriage_dedupe.tables import decision_sightings, decisions, defects, sightings

ABOUT_A_REPORT = ("rule", "label", "unlabel")
SIGHTINGS_PER_EVENT = 2000

_HELD = sql.select(decision_sightings.c.sighting).distinct()


class Decide:
    name = "decide"
    batch_size = 16

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: DecisionMade) -> DecisionMade:
        return message

    def record(self, connection: Connection, findings: list[DecisionMade]) -> list[Message]:
        lock(connection, LOCK)
        return [change for decision in findings for change in _apply(self._context, connection, decision)]


def _apply(context: Context, connection: Connection, decision: DecisionMade) -> list[Message]:
    if connection.scalar(sql.select(decisions.c.id).where(decisions.c.id == decision.id)):
        return []
    kind, number = str(decision.WhichOneof("decision")), None
    sides: dict[int, int] = {}
    if kind in ABOUT_A_REPORT:
        own = sql.select(reports.c.number).where(reports.c.id == getattr(decision, kind).report_id)
        number = connection.execute(own).scalar_one()
        sides = dict.fromkeys(number_boxes(connection, number, decision.label), 0)
    elif kind != "undo":
        sides = _sides(connection, decision)
    row = {"id": decision.id, "at": decision.at.ToDatetime(UTC), "body": decision.SerializeToString(), "report": number}
    insert(connection, decisions, [row])
    insert(
        connection,
        decision_sightings,
        [{"decision": decision.id, "sighting": it, "side": side} for it, side in sides.items()],
    )
    if kind == "undo":
        undone = decisions.update().where(decisions.c.id == decision.undo.decision_id).values(undone=True)
        number = connection.scalar(undone.returning(decisions.c.report))
        freed = decision_sightings.delete().where(decision_sightings.c.decision == decision.undo.decision_id)
        sides = dict.fromkeys(connection.scalars(freed.returning(decision_sightings.c.sighting)), 0)
    if number:
        follow_latest(connection, number)
        relink(connection, [number])
    changes = regroup(
        context, connection, {report_of(sighting) for sighting in sides} | ({number} if number else set())
    )
    return [*changes, *_decided(connection, sides)]


def _decided(connection: Connection, sighting_ids: Collection[int]) -> list[SightingsDecided]:
    boxes = sorted(it for it in sighting_ids if index_of(it) != CLAIM_INDEX)
    held = {row.sighting for row in execute_where_in(connection, _HELD, decision_sightings.c.sighting, boxes)}
    parts = (set(boxes[start : start + SIGHTINGS_PER_EVENT]) for start in range(0, len(boxes), SIGHTINGS_PER_EVENT))
    return [SightingsDecided(held=part & held, freed=part - held) for part in parts]


def _sides(connection: Connection, decision: DecisionMade) -> dict[int, int]:
    def shown(defect_id: str) -> list[Record]:
        survivor = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id)).where(defects.c.id == defect_id)
        seen = sql.select(sightings.c.id, sightings.c.report_id)
        return list(connection.execute(seen.where(sightings.c.defect_id == survivor.scalar_subquery())))

    match decision.WhichOneof("decision"):
        case "merge":
            return {row.id: 0 for defect_id in decision.merge.defect_ids for row in shown(defect_id)}
        case "keep_apart":
            pair = (decision.keep_apart.defect_id, decision.keep_apart.other_id)
            return {row.id: side for side, defect_id in enumerate(pair) for row in shown(defect_id)}
        case "split":
            leaving = set(decision.split.report_ids)
            return {row.id: int(row.report_id in leaving) for row in shown(decision.split.defect_id)}
        case "dismiss_sighting":
            wrong = decision.dismiss_sighting
            return {row.id: DISMISSED for row in shown(wrong.defect_id) if row.report_id == wrong.report_id}
        case kind:
            return {row.id: 0 for row in shown(getattr(decision, str(kind)).defect_id)}
