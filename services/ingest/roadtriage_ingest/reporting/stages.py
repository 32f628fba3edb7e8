"""How far a report has come, as its reporter would put it. It is SQL, so that the database can filter by it."""

from enum import StrEnum

import sqlalchemy as sql

from roadtriage_core.damage import State
from roadtriage_core.database import Record
from roadtriage_core.status import STATUS, Ruling, Status
from roadtriage_core.tables.dedupe import defects, rulings, sightings
from roadtriage_core.tables.ingest import reports
from roadtriage_core.work_orders import DISPATCHED


class Stage(StrEnum):
    RECEIVED = "received"
    NEEDS_LOCATION = "needs_location"
    IN_REVIEW = "in_review"
    OPEN = "open"
    SCHEDULED = "scheduled"
    REPAIRED = "repaired"
    DUPLICATE = "duplicate"
    NOT_OURS = "not_ours"
    NO_ACTION = "no_action"
    CLOSED = "closed"

    @property
    def step(self) -> int:
        return _IN_ORDER.index(self)

    @property
    def is_open(self) -> bool:
        return self.step < Stage.REPAIRED.step

    @property
    def message(self) -> str:
        return _MESSAGES[self]


_IN_ORDER = list(Stage)
_MESSAGES = {
    Stage.RECEIVED: "The report has arrived and is being examined.",
    Stage.NEEDS_LOCATION: "The report could not be placed on the map. Someone will look for the spot.",
    Stage.IN_REVIEW: "The report is waiting for someone to look at it.",
    Stage.OPEN: "The damage is on the list for repair. No crew is scheduled yet.",
    Stage.SCHEDULED: "A crew is scheduled to repair the damage.",
    Stage.REPAIRED: "The damage has been repaired.",
    Stage.DUPLICATE: "The damage is being dealt with under another report.",
    Stage.NOT_OURS: "Another authority or owner is responsible for this spot.",
    Stage.NO_ACTION: "The report was examined, and no repair is planned.",
    Stage.CLOSED: "The request was closed in the system that it came from.",
}

_SCHEDULED = defects.c.id.in_(DISPATCHED.with_only_columns(DISPATCHED.selected_columns.current_id))

DEFECT_STEP = sql.case(
    (defects.c.state == State.OPEN, sql.case((_SCHEDULED, Stage.SCHEDULED.step), else_=Stage.OPEN.step)),
    (defects.c.state == State.REPAIRED, Stage.REPAIRED.step),
    (defects.c.state == State.DUPLICATE, Stage.DUPLICATE.step),
    (defects.c.state == State.NOT_OURS, Stage.NOT_OURS.step),
    else_=Stage.NO_ACTION.step,
).label("step")

_LEAST_FAR = sql.select(sql.func.min(DEFECT_STEP)).join_from(sightings, defects, defects.c.id == sightings.c.defect_id)
_WITHOUT_DEFECTS = sql.case(
    (reports.c.position_problem.is_not(None), Stage.NEEDS_LOCATION.step),
    ((rulings.c.ruling == Ruling.KEPT) | (STATUS.element == Status.NO_DAMAGE), Stage.NO_ACTION.step),
    else_=Stage.IN_REVIEW.step,
)
_BY_STATUS = {Status.PENDING: Stage.RECEIVED, Status.DISMISSED: Stage.NO_ACTION, Status.CLOSED: Stage.CLOSED}

# It needs the tables of `status.REPORT_FACTS`.
REPORT_STEP = sql.case(
    {status: stage.step for status, stage in _BY_STATUS.items()},
    value=STATUS.element,
    else_=sql.func.coalesce(
        _LEAST_FAR.where(sightings.c.report == reports.c.number).correlate(reports).scalar_subquery(), _WITHOUT_DEFECTS
    ),
).label("step")
IS_OPEN = REPORT_STEP.element < Stage.REPAIRED.step


def stage_of(row: Record) -> Stage:
    """From a row with REPORT_STEP or DEFECT_STEP."""
    return _IN_ORDER[int(row.step)]
