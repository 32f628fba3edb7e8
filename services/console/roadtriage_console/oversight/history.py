"""Who did what, read from the event log, to which rows are only ever added."""

from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Query
from sqlalchemy import Connection

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1.decisions_pb2 import ActionTaken, DecisionMade
from roadtriage_console.reading.filters import MAX_NUMBER, Limit
from roadtriage_contracts.history import Entry, entry
from roadtriage_contracts.views.dedupe import decisions, defects, sightings
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.database import execute_where_in
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/history", tags=["oversight"])
MAX_REPORTS = 500

_BY_PEOPLE = [kind.DESCRIPTOR.full_name for kind in (DecisionMade, ActionTaken)]
_ABOUT_DEFECTS = [kind.DESCRIPTOR.full_name for kind in DEFECT_EVENTS]
AUDIT_EVENTS = sql.select(log.events).where(log.BY_PEOPLE)


def entries_about(connection: Connection, subject_id: str, limit: int, before: int = MAX_NUMBER) -> list[Entry]:
    """A defect's history includes that of each defect that was merged into it, and what was done to its reports."""
    ids = [subject_id, *connection.scalars(sql.select(defects.c.id).where(defects.c.merged_into == subject_id))]
    own_reports = sql.select(sightings.c.report_id).where(sightings.c.defect_id == subject_id).limit(MAX_REPORTS)
    about = sql.select(log.events).where(log.events.c.subject.in_([*ids, *connection.scalars(own_reports)]))
    return _latest(connection, about.where(log.events.c.type.in_(_BY_PEOPLE + _ABOUT_DEFECTS)), limit, before)


@router.get("")
def list_history(
    context: ContextDep,
    _: Reader,
    subject_id: Annotated[str | None, Query(description="A defect, report or work order, say.")] = None,
    before: Annotated[
        int, Query(ge=0, le=MAX_NUMBER, description="The last `sequence` of the page before.")
    ] = MAX_NUMBER,
    limit: Limit = 100,
) -> list[Entry]:
    """What people did, the newest first. For one defect, also what followed."""
    with context.database.read() as connection:
        if subject_id:
            return entries_about(connection, subject_id, limit, before)
        return _latest(connection, AUDIT_EVENTS, limit, before)


def _latest(connection: Connection, query: sql.Select[Any], limit: int, before: int) -> list[Entry]:
    page = query.where(log.events.c.sequence < before).order_by(log.events.c.sequence.desc()).limit(limit)
    entries = [entry(events.from_row(row)) for row in connection.execute(page)]
    made = (it.decision_id for it in entries if it.decision_id)
    undone = {
        row.id
        for row in execute_where_in(
            connection, sql.select(decisions.c.id).where(decisions.c.undone), decisions.c.id, made
        )
    }
    return [it.model_copy(update={"undone": it.decision_id in undone}) for it in entries]
