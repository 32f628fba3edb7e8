"""Work orders as REST gives them."""

from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from roadtriage_contracts.work_orders import OrderState, Outcome
from roadtriage_core.context import Context
from roadtriage_core.damage import Damage, State
from roadtriage_dispatch.order_book import Columns, load_order

Id = Annotated[str, Field(pattern=r"^[a-z]-[0-9a-f]{1,20}$")]
CrewName = Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f\x7f\ufffe\uffff]*$")]
_NO_DAMAGE = (State.DISMISSED, State.WITHDRAWN)


class WorkOrderSummary(BaseModel, from_attributes=True):
    id: str
    state: OrderState
    cluster_id: str | None = Field(description="The cluster that it was made from, if any.")
    crew: str
    planned_for: date | None
    priority: float
    lat: float
    lon: float
    defect_count: int
    length_m: float = Field(description="In straight lines from stop to stop.")
    created_at: datetime
    created_by: str
    closed_at: datetime | None
    closed_by: str | None


class Stop(BaseModel):
    """A defect as it was when it was added to the order."""

    position: int
    defect_id: str
    damage_class: Damage
    lat: float
    lon: float
    outcome: Outcome | Literal[State.DISMISSED, State.WITHDRAWN] | None = Field(
        description="What the crew did, unless the defect has been closed in another way."
    )
    reported_outcome: Outcome | None = Field(description="What was recorded for the stop.")
    done_at: datetime | None
    done_by: str | None
    material: str | None
    current_id: str = Field(description="Differs from `defect_id` once that has been merged into another.")
    current_state: State


class WorkOrder(WorkOrderSummary):
    stops: list[Stop] = Field(description="In visiting order.")


def read_order(context: Context, order_id: str) -> WorkOrder:
    with context.database.read() as connection:
        order = load_order(connection, order_id)
    return WorkOrder(**order.row, stops=[_stop(stop) for stop in order.stops])


def _stop(stop: Columns) -> Stop:
    outcome, state = stop["outcome"], stop["current_state"]
    if outcome and state != State.OPEN and (outcome != Outcome.NOT_DONE or state in _NO_DAMAGE):
        outcome = outcome if Outcome(outcome).state == state else state
    elif outcome and not stop["decision_id"]:  # It closed nothing, since somebody had closed the defect at that time.
        outcome = Outcome.NOT_DONE
    return Stop.model_validate(stop | {"outcome": outcome, "reported_outcome": stop["outcome"]})
