"""What a supervisor does with work orders."""

from datetime import UTC, date, datetime, timedelta
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import AwareDatetime, BaseModel, Field

from roadtriage_contracts.districts import Districts, defects_in
from roadtriage_contracts.staleness import unchanged_since
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.work_orders import MAX_STOPS, OrderState, Outcome
from roadtriage_core.bus.tables import events
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in, lock
from roadtriage_core.web import ContextDep, Operator, Problem, Reader
from roadtriage_dispatch import orders, outcomes
from roadtriage_dispatch.order_book import Order, OrderBook, editing, load_order
from roadtriage_dispatch.shapes import CrewName, Id, WorkOrder, WorkOrderSummary, read_order
from roadtriage_dispatch.tables import stops, work_orders

router = APIRouter(prefix="/api/v1/work-orders", tags=["work orders"])
CLOCK_SKEW = timedelta(minutes=5)
PAPERWORK_DELAY = timedelta(days=1)  # A crew may be at work before its order has been entered.


class Stops(BaseModel, extra="forbid"):
    defect_ids: list[Id] = Field(min_length=1, max_length=MAX_STOPS)


class Dispatch(Stops):
    cluster_id: Id | None = Field(None, description="With it, `defect_ids` must be that whole cluster as you saw it.")
    versions: dict[Id, Annotated[int, Field(ge=0, le=2**53)]] = Field(
        {}, max_length=MAX_STOPS, description="Of the defects, as you read them. If one has changed, the answer is 409."
    )
    crew: CrewName = ""
    planned_for: date | None = None


class Assignment(BaseModel, extra="forbid"):
    crew: CrewName = ""
    planned_for: date | None = None


class Handover(Stops):
    to_order_id: Id | None = Field(None, description="An open order.")
    to_crew: CrewName | None = Field(None, description="Or else the crew that gets a new order.")


class Completion(BaseModel, extra="forbid"):
    outcome: Outcome = Field(Outcome.REPAIRED, description="Of every stop that has none, and that is not named.")
    outcomes: dict[Id, Outcome] = Field({}, description="By a stop's `defect_id`. `not_done` returns to the ranking.")
    at: AwareDatetime | None = Field(None, description="When the work was done; by default, now.")


class WorkOrderList(BaseModel):
    total: int
    items: list[WorkOrderSummary]


@router.get("")
def list_work_orders(
    context: ContextDep,
    _: Reader,
    districts: Districts,
    state: OrderState | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> WorkOrderList:
    """The newest first."""
    chosen = sql.select(work_orders).where(work_orders.c.state == state if state else sql.true())
    if districts:
        inside = sql.select(stops.c.work_order_id).where(stops.c.defect_id.in_(defects_in(districts)))
        chosen = chosen.where(work_orders.c.id.in_(inside))
    with context.database.read() as connection:
        total = connection.execute(sql.select(sql.func.count()).select_from(chosen.subquery())).scalar_one()
        rows = connection.execute(chosen.order_by(work_orders.c.number.desc()).limit(limit).offset(offset))
        return WorkOrderList(total=total, items=[WorkOrderSummary.model_validate(row) for row in rows])


@router.post("", status_code=201)
def create_work_order(context: ContextDep, caller: Operator, wanted: Dispatch) -> WorkOrder:
    """Takes the defects out of the ranking. Sending the same request again gives the same order."""
    with editing(context, caller.name) as book:
        lock(book.connection, events.name)
        unchanged_since(wanted.versions, "versions")(book.connection)
        if wanted.cluster_id:
            digest = orders.members_digest(wanted.defect_ids)
            order = orders.from_cluster(book, wanted.cluster_id, digest, wanted.crew, wanted.planned_for)
        else:
            order = orders.from_defects(book, wanted.defect_ids, wanted.crew, wanted.planned_for)
    return read_order(context, order.id)


@router.get("/{order_id}")
def get_work_order(context: ContextDep, _: Reader, order_id: str) -> WorkOrder:
    return read_order(context, order_id)


@router.patch("/{order_id}")
def reassign_work_order(context: ContextDep, caller: Operator, order_id: str, wanted: Assignment) -> WorkOrder:
    """Gives the whole order to another crew, or another day. What is left out stays."""
    with editing(context, caller.name) as book:
        orders.reassign(book, load_order(book.connection, order_id), wanted.model_dump(exclude_unset=True))
    return read_order(context, order_id)


@router.post("/{order_id}/stops")
def add_stops(context: ContextDep, caller: Operator, order_id: str, wanted: Stops) -> WorkOrder:
    """The stops that are still to do are put in a short order again."""
    with editing(context, caller.name) as book:
        orders.add_stops(book, load_order(book.connection, order_id), wanted.defect_ids)
    return read_order(context, order_id)


@router.delete("/{order_id}/stops/{defect_id}")
def remove_stop(context: ContextDep, caller: Operator, order_id: str, defect_id: str) -> WorkOrder:
    """Its defect returns to the ranking. An order that loses its last stop is cancelled."""
    with editing(context, caller.name) as book:
        orders.remove_stops(book, load_order(book.connection, order_id), [defect_id])
    return read_order(context, order_id)


@router.post("/{order_id}/pass-on")
def pass_stops_on(context: ContextDep, caller: Operator, order_id: str, wanted: Handover) -> WorkOrder:
    """Answers with the order that the stops went to."""
    if bool(wanted.to_order_id) == bool(wanted.to_crew):
        raise Problem(422, "Name either a work order or a crew to pass the stops to.", "to_crew")
    with editing(context, caller.name) as book:
        order = load_order(book.connection, order_id)
        target = wanted.to_crew or load_order(book.connection, str(wanted.to_order_id))
        receiver = orders.pass_stops(book, order, wanted.defect_ids, target)
    return read_order(context, receiver.id)


@router.post("/{order_id}/complete")
def complete_work_order(context: ContextDep, caller: Operator, order_id: str, done: Completion) -> WorkOrder:
    """Closes each remaining defect with its outcome. Sending the same outcomes again changes nothing."""
    now = datetime.now(UTC)
    with editing(context, caller.name) as book:
        order = load_order(book.connection, order_id)
        if done.at:
            _check_time(context, book, order, done, done.at)
        outcomes.complete(book, order, done.outcome, done.outcomes, min(done.at or now, now))
    return read_order(context, order_id)


@router.post("/{order_id}/cancel")
def cancel_work_order(context: ContextDep, caller: Operator, order_id: str) -> WorkOrder:
    """The defects of the stops that are still to do return to the ranking."""
    with editing(context, caller.name) as book:
        orders.cancel(book, load_order(book.connection, order_id))
    return read_order(context, order_id)


@router.post("/{order_id}/reopen")
def reopen_work_order(context: ContextDep, caller: Operator, order_id: str) -> WorkOrder:
    """Undoes a completion or a cancellation. The defects that it closed are open again, and subscribers are told."""
    with editing(context, caller.name) as book:
        outcomes.reopen(book, load_order(book.connection, order_id))
    return read_order(context, order_id)


def _check_time(context: Context, book: OrderBook, order: Order, done: Completion, at: datetime) -> None:
    if not order.row["created_at"] - PAPERWORK_DELAY <= at <= datetime.now(UTC) + CLOCK_SKEW:
        raise Problem(422, "The work must have been done between the day of the order and now.", "at")
    repaired = (it for it in order.pending if done.outcomes.get(it["defect_id"], done.outcome) == Outcome.REPAIRED)
    reported = sql.select(defects.c.first_reported_at).where(defects.c.state == State.OPEN)
    rows = execute_where_in(book.connection, reported, defects.c.id, (stop["current_id"] for stop in repaired))
    if at < (last := max((row.first_reported_at for row in rows), default=at)).replace(microsecond=0):
        local = last.astimezone(context.timezone())
        raise Problem(422, f"One of the defects was first reported after that, at {local:%Y-%m-%d %H:%M %Z}.", "at")
