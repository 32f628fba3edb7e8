"""Work orders as REST gives them."""

import re
from datetime import date, datetime
from typing import Annotated, Literal

import sqlalchemy as sql
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reports, requests
from roadtriage_contracts.work_orders import OrderState, Outcome
from roadtriage_core.context import Context
from roadtriage_core.damage import Damage, Severity, State
from roadtriage_core.database import execute_where_in
from roadtriage_dispatch.order_book import Columns, Order, load_order

Id = Annotated[str, Field(pattern=r"^[a-z]-[0-9a-f]{1,20}$")]
CrewName = Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f\x7f\ufffe\uffff]*$")]
_NO_DAMAGE = (State.DISMISSED, State.WITHDRAWN)
MAX_REQUEST_IDS = 20
_DIGEST = re.compile(r"r-[0-9a-f]{16}")  # What stands for the id of a row that had none.
_PICTURE = sql.func.coalesce(reports.c.photo_key, reports.c.kept_preview).label("picture")
_EVIDENCE = (
    sql.select(sightings.c.defect_id, _PICTURE, requests.c.outside_id)
    .join(reports, reports.c.number == sightings.c.report)
    .outerjoin(requests, requests.c.report == sightings.c.report)
    .order_by(sightings.c.confidence.desc().nulls_last(), sightings.c.id)
)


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
    address: str | None
    severity: Severity | None
    request_ids: list[str] = Field(description="The 311 numbers of its defect's requests.")
    photo_key: str | None = Field(description="Of the photo that shows the damage best.")
    has_crew_photo: bool


class WorkOrder(WorkOrderSummary):
    stops: list[Stop] = Field(description="In visiting order.")


def read_order(context: Context, order_id: str) -> WorkOrder:
    with context.database.read() as connection:
        return shown(connection, load_order(connection, order_id))


def shown(connection: Connection, order: Order) -> WorkOrder:
    ids = [stop["current_id"] for stop in order.stops]
    known: dict[str, Columns] = {
        row.id: {"address": row.address, "severity": row.severity, "photo_key": None, "request_ids": []}
        for row in execute_where_in(connection, defects, defects.c.id, ids)
    }
    for row in execute_where_in(connection, _EVIDENCE, sightings.c.defect_id, ids):
        own = known[row.defect_id]
        own["photo_key"] = own["photo_key"] or row.picture
        if row.outside_id and not _DIGEST.fullmatch(row.outside_id) and row.outside_id not in own["request_ids"]:
            own["request_ids"] += [row.outside_id][: MAX_REQUEST_IDS - len(own["request_ids"])]
    stops = [
        _stop(stop | {"has_crew_photo": bool(stop["photo_key"])} | known[stop["current_id"]]) for stop in order.stops
    ]
    return WorkOrder(**order.row, stops=stops)


def _stop(stop: Columns) -> Stop:
    outcome, state = stop["outcome"], stop["current_state"]
    if outcome and state != State.OPEN and (outcome != Outcome.NOT_DONE or state in _NO_DAMAGE):
        outcome = outcome if Outcome(outcome).state == state else state
    elif outcome and not stop["decision_id"]:  # It closed nothing, since somebody had closed the defect at that time.
        outcome = Outcome.NOT_DONE
    return Stop.model_validate(stop | {"outcome": outcome, "reported_outcome": stop["outcome"]})
