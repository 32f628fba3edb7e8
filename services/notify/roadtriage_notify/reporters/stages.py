"""How far a report has come, as its reporter would put it. It is SQL, so that the database can filter by it."""

from enum import StrEnum

import sqlalchemy as sql

from roadtriage_contracts.sighting_ids import INDEX_BITS
from roadtriage_contracts.status import CLOCK_BEFORE_REPAIR, STATUS, UNLOCATED, Ruling, Status
from roadtriage_contracts.views.dedupe import DISMISSED, decision_sightings, defects, rulings, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.work_orders import DISPATCHED
from roadtriage_core.damage import State
from roadtriage_core.database import Record
from roadtriage_core.languages import words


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
        return words(None)[f"stage.{self}.message"]


_IN_ORDER = list(Stage)

_SCHEDULED = defects.c.id.in_(DISPATCHED.with_only_columns(DISPATCHED.selected_columns.current_id))

DEFECT_STEP = sql.case(
    (defects.c.state == State.OPEN, sql.case((_SCHEDULED, Stage.SCHEDULED.step), else_=Stage.OPEN.step)),
    (defects.c.state == State.REPAIRED, Stage.REPAIRED.step),
    (defects.c.state == State.DUPLICATE, Stage.DUPLICATE.step),
    (defects.c.state == State.NOT_OURS, Stage.NOT_OURS.step),
    else_=Stage.NO_ACTION.step,
).label("step")

_LEAST_FAR = sql.select(sql.func.min(DEFECT_STEP)).join_from(sightings, defects, defects.c.id == sightings.c.defect_id)
_OWN_SIGHTING = decision_sightings.c.sighting.between(
    reports.c.number * 2**INDEX_BITS, (reports.c.number + 1) * 2**INDEX_BITS - 1
)
_WAS_DISMISSED = sql.exists().where(_OWN_SIGHTING, decision_sightings.c.side == DISMISSED).correlate(reports)
_WITHOUT_DEFECTS = sql.case(
    (UNLOCATED, Stage.NEEDS_LOCATION.step),
    ((rulings.c.ruling == Ruling.KEPT) | (STATUS.element == Status.NO_DAMAGE) | _WAS_DISMISSED, Stage.NO_ACTION.step),
    else_=Stage.IN_REVIEW.step,
)
_OF_DEFECTS = _LEAST_FAR.where(sightings.c.report == reports.c.number).correlate(reports).scalar_subquery()
# Its defect is ranked, but nobody is promised a crew before a person has looked.
_DOUBTED = ((STATUS.element == Status.NO_ROAD) & rulings.c.ruling.is_(None)) | CLOCK_BEFORE_REPAIR
_OUTSIDE = {stage.value: stage.step for stage in (Stage.DUPLICATE, Stage.NOT_OURS, Stage.NO_ACTION)}
_BY_STATUS = {
    Status.PENDING: Stage.RECEIVED.step,
    Status.WITHDRAWN: Stage.NO_ACTION.step,
    Status.DISMISSED: Stage.NO_ACTION.step,
    Status.CLOSED: sql.case(_OUTSIDE, value=reports.c.request_state, else_=Stage.CLOSED.step),
}

# It needs the tables of `status.REPORT_FACTS`.
REPORT_STEP = sql.case(
    _BY_STATUS,
    value=STATUS.element,
    else_=sql.case(
        (_DOUBTED & _OF_DEFECTS.in_([Stage.OPEN.step]), Stage.IN_REVIEW.step),
        else_=sql.func.coalesce(_OF_DEFECTS, _WITHOUT_DEFECTS),
    ),
).label("step")
IS_OPEN = REPORT_STEP.element < Stage.REPAIRED.step


def stage_of(row: Record) -> Stage:
    """From a row with REPORT_STEP or DEFECT_STEP."""
    return _IN_ORDER[int(row.step)]
