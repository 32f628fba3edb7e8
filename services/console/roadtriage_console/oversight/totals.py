"""Counts that add up, each taken from the table of the service that owns it."""

import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.reading.filters import count
from roadtriage_console.reading.recent import progress, until_changed
from roadtriage_console.reading.reports import status_counts
from roadtriage_contracts.status import Ruling, Status
from roadtriage_contracts.surveys import IS_SURVEY_CRACK
from roadtriage_contracts.views.dedupe import defects, rulings
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.prioritise import clusters, members
from roadtriage_contracts.work_orders import DISPATCHED
from roadtriage_core.bus.tables import tasks
from roadtriage_core.damage import State
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/totals", tags=["oversight"])


class Totals(BaseModel):
    reports: int
    reports_by_status: dict[Status, int]
    defects: int
    defects_by_state: dict[State, int]
    clusters: int
    open_in_clusters: int
    open_in_work_orders: int
    open_in_condition: int = Field(
        description="A survey's cracks, which count towards their street and are not ranked."
    )
    disputed_repairs: int = Field(description="Reports that say `still broken`, but for those that were dismissed.")
    waiting_events: int = Field(description="While any wait, the ranking may lag behind the defects.")
    failed_events: int = Field(description="A stage gave up on these; the server's log has the errors.")
    reconciled: bool = Field(description="No report is pending; the open defects are those of the three kinds above.")


@router.get("")
def read_totals(context: ContextDep, _: Reader) -> Totals:
    with context.database.read() as connection:
        return _totals(connection)


@until_changed
def _totals(connection: Connection) -> Totals:
    statuses = {
        status: 0 for status in Status if status not in (Status.UNREADABLE, Status.OTHER_SERVICE)
    } | status_counts(connection)
    by_state = connection.execute(sql.select(defects.c.state, sql.func.count()).group_by(defects.c.state))
    states = dict.fromkeys(State, 0) | {State(state): number for state, number in by_state}
    cluster_count, ranked = connection.execute(
        sql.select(sql.func.count(), sql.func.sum(clusters.c.defect_count))
    ).one()
    held = sql.select(DISPATCHED.subquery().c.current_id)
    held_states = connection.scalars(sql.select(defects.c.state).where(defects.c.id.in_(held)))
    dispatched = list(held_states).count(State.OPEN)
    unranked = ~sql.exists().where(members.c.defect_id == defects.c.id), defects.c.id.not_in(held)
    cracks = count(connection, defects.select().where(defects.c.state == State.OPEN, IS_SURVEY_CRACK, *unranked))
    dismissed = sql.exists().where(rulings.c.report == reports.c.number, rulings.c.ruling == Ruling.DISMISSED)
    return Totals(
        reports=count(connection, reports.select()),
        reports_by_status=statuses,
        defects=sum(states.values()),
        defects_by_state=states,
        clusters=cluster_count,
        open_in_clusters=ranked or 0,
        open_in_work_orders=dispatched,
        open_in_condition=cracks,
        disputed_repairs=count(connection, reports.select().where(reports.c.disputes.is_not(None), ~dismissed)),
        waiting_events=progress(connection)[1],
        failed_events=count(connection, tasks.select().where(tasks.c.dead)),
        reconciled=not statuses[Status.PENDING] and states[State.OPEN] == (ranked or 0) + dispatched + cracks,
    )
