"""What a crew's phone asks: today's stops, and recording each. A crew's account reaches only its own orders."""

from datetime import UTC, datetime, time
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, File, Query, Request, Response, UploadFile
from pydantic import AwareDatetime, BaseModel, Field
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import PreviewDue
from roadtriage_contracts.work_orders import OrderState, Outcome
from roadtriage_core.errors import UnreadableError
from roadtriage_core.imaging import images
from roadtriage_core.store.photos import encode_preview
from roadtriage_core.text import Line
from roadtriage_core.web import Caller, ContextDep, Problem, Reader, Scope, max_body, refusal
from roadtriage_core.web.callers import CrewMember
from roadtriage_core.web.pictures import preview
from roadtriage_dispatch import outcomes
from roadtriage_dispatch.crews import all_crews
from roadtriage_dispatch.order_book import Order, editing, load_order
from roadtriage_dispatch.shapes import WorkOrder, read_order, shown
from roadtriage_dispatch.tables import work_orders

router = APIRouter(prefix="/api/v1", tags=["crew"])
STOP = "/work-orders/{order_id}/stops/{defect_id}"
MAX_UPLOAD_BYTES = 25_200_000
MAX_ORDERS = 50


class StopRecord(BaseModel, extra="forbid", str_strip_whitespace=True):
    outcome: Outcome
    at: AwareDatetime | None = Field(None, description="When it was done, by the phone's clock. By default, now.")
    material: Line | None = None
    photo: UploadFile | None = None
    idempotency_key: Line | None = Field(None, description="Sending the same key again changes nothing.")


class Day(BaseModel):
    crews: list[str] = Field(description="Those that the caller may look at.")
    orders: list[WorkOrder] = Field(description="Open ones that are due by today, and those completed today.")


@router.get("/crew/today")
def read_day(context: ContextDep, caller: CrewMember, crew: Annotated[Line | None, Query()] = None) -> Day:
    """A member gets their own crews' orders. An operator names a crew."""
    now = datetime.now(context.timezone())
    due = (work_orders.c.state == OrderState.OPEN) & sql.func.coalesce(work_orders.c.planned_for <= now.date(), True)
    done = (work_orders.c.state == OrderState.COMPLETED) & (
        work_orders.c.closed_at >= datetime.combine(now, time(), now.tzinfo)
    )
    with context.database.read() as connection:
        own = _own_crews(connection, caller)
        allowed = list(all_crews(connection)) if Scope.OPERATE in caller.scopes else own
        chosen = sql.select(work_orders.c.id).where(
            work_orders.c.crew.in_({crew} & set(allowed) if crew else own), due | done
        )
        ids = connection.scalars(
            chosen.order_by(work_orders.c.planned_for.nulls_last(), work_orders.c.number).limit(MAX_ORDERS)
        )
        return Day(crews=allowed, orders=[shown(connection, load_order(connection, it)) for it in ids.all()])


@router.put(f"{STOP}/outcome")
@max_body(MAX_UPLOAD_BYTES)
def record_stop(
    context: ContextDep, caller: CrewMember, order_id: str, defect_id: str, done: Annotated[StopRecord, File()]
) -> WorkOrder:
    """Closes the stop's defect, or with `not_done` returns it to the ranking. The last stop completes the order."""
    jpeg, now = _reduced(done.photo), datetime.now(UTC)
    with editing(context, caller.name) as book:
        order = _own_order(book.connection, caller, order_id)
        stop = order.stop(defect_id, "defect_id")
        if done.idempotency_key and stop["request_key"] == done.idempotency_key:
            return shown(book.connection, order)
        if stop["outcome"] not in (None, done.outcome):
            raise outcomes.already_recorded(stop)
        if not stop["outcome"]:
            order.require_open()
            stop |= {"material": done.material or None, "request_key": done.idempotency_key}
            if jpeg:
                stop["photo_key"] = context.photos.add(jpeg)[0]
                book.messages.append(PreviewDue(photo_key=stop["photo_key"]))
            outcomes.record_stop(
                book, order, stop, done.outcome, min(max(done.at or now, order.row["created_at"]), now)
            )
    return read_order(context, order_id)


@router.delete(f"{STOP}/outcome")
def take_back_stop(context: ContextDep, caller: CrewMember, order_id: str, defect_id: str) -> WorkOrder:
    """The stop is to be done again, and its defect is open."""
    with editing(context, caller.name) as book:
        order = _own_order(book.connection, caller, order_id)
        outcomes.take_back(book, order, order.stop(defect_id, "defect_id"))
    return read_order(context, order_id)


@router.get(f"{STOP}/photo", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def read_damage_photo(
    context: ContextDep, request: Request, caller: CrewMember, order_id: str, defect_id: str
) -> Response:
    """The damage as it was reported, blurred."""
    with context.database.read() as connection:
        order = _own_order(connection, caller, order_id)
        order.stops = [order.stop(defect_id, "defect_id")]
        return preview(context, request, shown(connection, order).stops[0].photo_key)


@router.get(f"{STOP}/crew-photo", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def read_crew_photo(context: ContextDep, request: Request, _: Reader, order_id: str, defect_id: str) -> Response:
    """What the crew photographed, blurred."""
    with context.database.read() as connection:
        return preview(context, request, load_order(connection, order_id).stop(defect_id, "defect_id")["photo_key"])


def _own_crews(connection: Connection, caller: Caller) -> list[str]:
    return [name for name, crew in all_crews(connection).items() if caller.name in crew.members]


def _own_order(connection: Connection, caller: Caller, order_id: str) -> Order:
    """Another crew's order gets the same answer as one that does not exist."""
    order = load_order(connection, order_id)
    if Scope.OPERATE not in caller.scopes and order.row["crew"] not in _own_crews(connection, caller):
        raise Problem(404, "There is no such work order.", "order_id")
    return order


def _reduced(upload: UploadFile | None) -> bytes | None:
    """No model needs its detail, so only a small copy without metadata is kept."""
    try:
        return encode_preview(images.decode(upload.file.read()).rgb) if upload and upload.size else None
    except UnreadableError as error:
        raise refusal("photo", str(error)) from error
