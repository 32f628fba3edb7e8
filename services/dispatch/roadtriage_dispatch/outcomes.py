"""Records what a crew did at its stops, and takes that back."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage.v1.pipeline_pb2 import CrewPhotosDue
from roadtriage_contracts.work_orders import DISPATCHED, OrderState, Outcome
from roadtriage_core.damage import State
from roadtriage_core.web import Problem
from roadtriage_dispatch.order_book import Columns, Order, OrderBook

# Where merges have made several stops one defect, the first of their outcomes here holds. Work left undone is not lost.
PRECEDENCE = ("not_done", "repaired", "not_ours", "no_action", "not_found", "duplicate")
_NO_OUTCOME = dict.fromkeys(("outcome", "done_at", "done_by", "material", "photo_key", "decision_id"))


def complete(book: OrderBook, order: Order, rest: Outcome, named: Mapping[str, Outcome], at: datetime) -> None:
    """Gives each stop that has no outcome its own from `named`, or else `rest`. A repeat changes nothing."""
    for name, outcome in named.items():
        if (stop := order.stop(name, "outcomes"))["outcome"] not in (None, outcome):
            order.require_open()
            raise already_recorded(stop)
    wanted = {stop["defect_id"]: named.get(stop["defect_id"], rest) for stop in order.stops}
    if any(stop["outcome"] != wanted[stop["defect_id"]] for stop in order.stops):
        order.require_open()
        _record(book, order, {stop["defect_id"]: wanted[stop["defect_id"]] for stop in order.pending}, at)
        complete_if_done(book, order)


def record_stop(book: OrderBook, order: Order, stop: Columns, outcome: Outcome, at: datetime) -> None:
    _record(book, order, {stop["defect_id"]: outcome}, at)
    book.save(order, "stop_recorded", f"{stop['defect_id']} {outcome}")
    complete_if_done(book, order)


def already_recorded(stop: Columns) -> Problem:
    said = f"{stop['done_by']} has already recorded stop {stop['position']} as {stop['outcome'].replace('_', ' ')}."
    return Problem(409, said, "outcome")


def complete_if_done(book: OrderBook, order: Order) -> None:
    if order.row["state"] == OrderState.OPEN and not order.pending:
        at = max(stop["done_at"] for stop in order.stops)
        order.row |= {"state": OrderState.COMPLETED, "closed_at": at, "closed_by": book.actor}
        book.save(order, "work_order_completed")


def reopen(book: OrderBook, order: Order) -> None:
    """Takes back every outcome of a completed order. A cancelled one gets back the stops that were left."""
    if order.row["state"] != OrderState.OPEN:
        _open_again(book, order, order.stops if order.row["state"] == OrderState.COMPLETED else order.pending)
        book.save(order, "work_order_reopened")


def take_back(book: OrderBook, order: Order, stop: Columns) -> None:
    if order.row["state"] == OrderState.CANCELLED:
        order.require_open()
    if stop["outcome"]:
        _open_again(book, order, [each for each in order.stops if each["current_id"] == stop["current_id"]])
        book.save(order, "stop_taken_back", stop["defect_id"])


def _record(book: OrderBook, order: Order, outcomes: Mapping[str, Outcome], at: datetime) -> None:
    same_defect: defaultdict[str, list[Columns]] = defaultdict(list)
    for stop in order.stops:
        if not stop["outcome"] or stop["defect_id"] in outcomes:
            same_defect[stop["current_id"]].append(stop)
    for defect_id, visits in sorted(same_defect.items()):
        if not (given := [outcomes[stop["defect_id"]] for stop in visits if stop["defect_id"] in outcomes]):
            continue
        outcome, decision_id = min(given, key=PRECEDENCE.index), None
        # What a person has closed meanwhile stays as they decided.
        if outcome.state != State.OPEN and visits[0]["current_state"] == State.OPEN:
            decision_id = _decide(book, close=DecisionMade.Close(defect_id=defect_id, outcome=outcome.state, at=at))
        for stop in visits:
            stop |= {"outcome": outcomes.get(stop["defect_id"], outcome), "decision_id": decision_id, "decided": False}
            stop |= {"done_at": at, "done_by": book.actor}


def _open_again(book: OrderBook, order: Order, visits: list[Columns]) -> None:
    """A stop whose defect has gone to another order since stays with that one."""
    if any(stop["decision_id"] and not stop["decided"] for stop in visits):
        raise Problem(409, "The outcomes are still being recorded. Try again in a moment.", "order_id")
    elsewhere = {stop.current_id for stop in book.connection.execute(DISPATCHED) if stop.work_order_id != order.id}
    closings = {stop["decision_id"]: stop["current_id"] for stop in visits if stop["decision_id"]}
    for decision_id, defect_id in closings.items():
        _decide(book, undo=DecisionMade.Undo(decision_id=decision_id, subject_id=defect_id, action="close"))
    now = datetime.now(UTC)
    passed_on = {"outcome": Outcome.NOT_DONE, "done_at": now, "done_by": book.actor}
    if photo_keys := [stop["photo_key"] for stop in visits if stop["photo_key"]]:
        book.messages.append(CrewPhotosDue(photo_keys=photo_keys))
    for stop in visits:
        stop |= _NO_OUTCOME | (passed_on if stop["current_id"] in elsewhere else {})
    if not order.pending:
        raise Problem(409, "Nothing is left to do: its defects have gone to other work orders.", "order_id")
    order.row |= {"state": OrderState.OPEN, "closed_at": None, "closed_by": None}


def _decide(book: OrderBook, **decision: Any) -> str:
    message = DecisionMade(id=uuid.uuid4().hex, actor=book.actor, at=datetime.now(UTC), **decision)
    book.messages.append(message)
    return message.id
