"""What the services agree on about work orders."""

from enum import StrEnum

import sqlalchemy as sql

from roadtriage_contracts.views.dedupe import decisions, defects
from roadtriage_contracts.views.dispatch import stops
from roadtriage_core.damage import State

MAX_STOPS = 1000


class OrderState(StrEnum):
    OPEN = "open"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class Outcome(StrEnum):
    """What a crew did at a stop. All but `not_done` close the defect."""

    REPAIRED = "repaired"
    DUPLICATE = "duplicate"
    NOT_OURS = "not_ours"
    NO_ACTION = "no_action"
    NOT_FOUND = "not_found"
    NOT_DONE = "not_done"

    @property
    def state(self) -> State:
        """What it makes of the defect."""
        return State({Outcome.NOT_FOUND: State.NO_ACTION, Outcome.NOT_DONE: State.OPEN}.get(self, self))


_sent = defects.alias("sent")

# Each stop with `current_id`: the defect that it stands for now, which after a merge is the survivor.
STOPS = sql.select(stops, sql.func.coalesce(_sent.c.merged_into, _sent.c.id).label("current_id")).join(
    _sent, _sent.c.id == stops.c.defect_id
)

DECIDED = sql.exists().where(decisions.c.id == stops.c.decision_id).correlate(stops)
# A stop holds its defect until it has an outcome, and then until dedupe has recorded the closing.
HOLDS = (stops.c.holds == sql.true()) & ~DECIDED
# The stops whose defects are with a crew. After a merge, several can have one `current_id`.
DISPATCHED = STOPS.where(HOLDS)
