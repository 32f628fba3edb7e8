"""Makes work orders, and changes which stops they have."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime

import numpy as np
import sqlalchemy as sql

from roadtriage_contracts.ranked_defects import DEFECTS
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.prioritise import members
from roadtriage_contracts.work_orders import DISPATCHED, MAX_STOPS, OrderState
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in, next_number
from roadtriage_core.ids import short_id
from roadtriage_core.web import Problem
from roadtriage_dispatch.order_book import Columns, Order, OrderBook, load_order
from roadtriage_dispatch.outcomes import complete_if_done
from roadtriage_dispatch.route import visiting_order
from roadtriage_dispatch.tables import stops, work_orders

_NEW_STOP = dict.fromkeys(stops.c.keys()) | {"decided": False, "current_state": State.OPEN}


def members_digest(defect_ids: Iterable[str]) -> str:
    return short_id("m", *sorted(set(defect_ids)))


def from_cluster(book: OrderBook, cluster_id: str, digest: str, crew: str, planned_for: date | None = None) -> Order:
    """Refuses a cluster that is not as the operator saw it. The same request again gives the same order."""
    if made := book.connection.scalar(sql.select(work_orders.c.id).where(work_orders.c.cluster_id == cluster_id)):
        order = load_order(book.connection, made)
        if _is_repeat(book, order, digest, crew):
            return order
        taken = f"{order.row['created_by']} has already made the cluster into work order {order.id}."
        raise Problem(409, taken, "cluster_id")
    # A member may have been closed, merged or given to a crew, and the ranking may have yet to follow.
    inside = DEFECTS.where(members.c.cluster_id == cluster_id, defects.c.state == State.OPEN)
    held = _holders(book)
    ids = [row.id for row in book.connection.execute(inside.order_by(members.c.rank_in_cluster)) if row.id not in held]
    if not ids or members_digest(ids) != digest:
        raise Problem(409, "The cluster has changed or ended since you saw it. Look at it again.", "defect_ids")
    return _create(book, _shortest(_new_stops(book, ids)), crew, planned_for, cluster_id)


def from_defects(
    book: OrderBook, defect_ids: Sequence[str], crew: str, planned_for: date | None, *, in_this_order: bool = False
) -> Order:
    """The same request again gives the same order."""
    if made := _holders(book).get(defect_ids[0]):
        order = load_order(book.connection, made)
        if _is_repeat(book, order, members_digest(defect_ids), crew) and order.row["planned_for"] == planned_for:
            return order
    visits = _new_stops(book, defect_ids)
    return _create(book, visits if in_this_order else _shortest(visits), crew, planned_for)


def add_stops(book: OrderBook, order: Order, defect_ids: Sequence[str]) -> None:
    order.require_open()
    if new := [name for name in defect_ids if name not in {stop["current_id"] for stop in order.pending}]:
        _take_on(book, order, _new_stops(book, new), "stops_added")


def remove_stops(book: OrderBook, order: Order, defect_ids: Collection[str]) -> None:
    """Their defects return to the ranking."""
    leaving = _take_off(order, defect_ids)
    _save_smaller(book, order, "stops_removed", _named(leaving))


def pass_stops(book: OrderBook, order: Order, defect_ids: Collection[str], target: Order | str) -> Order:
    """Passes them to another open order, or to a new one for the crew of that name. Gives that order."""
    leaving = _take_off(order, defect_ids)
    if isinstance(target, str):
        target = _create(book, _shortest(leaving), target, order.row["planned_for"])
    elif target.id == order.id:
        raise Problem(422, "The stops are in this work order already.", "to_order_id")
    else:
        target.require_open()
        _take_on(book, target, leaving, "stops_taken_over")
    receiver = f"{target.row['crew']} ({target.id})" if target.row["crew"] else target.id
    _save_smaller(book, order, "stops_passed_on", f"{_named(leaving)} to {receiver}")
    return target


def reassign(book: OrderBook, order: Order, changes: Columns) -> None:
    """Changes its `crew` or its day."""
    order.require_open()
    if changed := {name: value for name, value in changes.items() if value != order.row[name]}:
        said = (f"from {order.row[name] or 'none'} to {value or 'none'}" for name, value in changed.items())
        detail = "; ".join(said)
        order.row |= changed
        book.save(order, "work_order_reassigned", detail)


def cancel(book: OrderBook, order: Order) -> None:
    if order.row["state"] != OrderState.CANCELLED:
        order.require_open()
        order.row |= {"state": OrderState.CANCELLED, "closed_at": datetime.now(UTC), "closed_by": book.actor}
        book.save(order, "work_order_cancelled")


def _holders(book: OrderBook) -> dict[str, str]:
    return {stop.current_id: stop.work_order_id for stop in book.connection.execute(DISPATCHED)}


def _is_repeat(book: OrderBook, order: Order, digest: str, crew: str) -> bool:
    made = (order.row["state"], order.row["created_by"], order.row["crew"], members_digest(order.defects_before))
    return made == (OrderState.OPEN, book.actor, crew, digest)


def _new_stops(book: OrderBook, defect_ids: Sequence[str]) -> list[Columns]:
    found, held = (
        {row.id: row for row in execute_where_in(book.connection, DEFECTS, defects.c.id, defect_ids)},
        _holders(book),
    )
    visits = []
    for name in dict.fromkeys(defect_ids):
        if (row := found.get(name)) is None:
            raise Problem(422, f"There is no defect {name}.", "defect_ids")
        if row.state != State.OPEN:
            raise Problem(409, f"The defect {name} is no longer open: it is {row.state}.", "defect_ids")
        if name in held:
            raise Problem(409, f"The defect {name} is in work order {held[name]} already.", "defect_ids")
        place = {"damage_class": row.damage_class, "lat": row.lat, "lon": row.lon, "score": row.score or 0}
        visits.append(_NEW_STOP | {"defect_id": name, "current_id": name} | place)
    return visits


def _shortest(visits: list[Columns]) -> list[Columns]:
    return [visits[index] for index in visiting_order(np.array([(stop["lat"], stop["lon"]) for stop in visits]))]


def _create(
    book: OrderBook, visits: list[Columns], crew: str, planned_for: date | None, cluster_id: str | None = None
) -> Order:
    number = next_number(book.connection, work_orders.c.number)
    row = dict.fromkeys(work_orders.c.keys()) | {"number": number, "id": f"w-{number}", "cluster_id": cluster_id}
    row |= {"state": OrderState.OPEN, "crew": crew, "planned_for": planned_for, "revision": 0}
    order = Order(row | {"created_at": datetime.now(UTC), "created_by": book.actor}, visits)
    book.save(order, "work_order_created", cluster_id or "")
    return order


def _take_on(book: OrderBook, order: Order, visits: list[Columns], action: str) -> None:
    """A defect that the crew left undone before is now to be done again."""
    again = {stop["defect_id"] for stop in visits}
    order.stops = [stop for stop in order.stops if stop["defect_id"] not in again]
    if len(order.stops) + len(visits) > MAX_STOPS:
        raise Problem(422, f"A work order has at most {MAX_STOPS:,} stops.", "defect_ids")
    order.stops = [stop for stop in order.stops if stop["outcome"]] + _shortest(order.pending + visits)
    book.save(order, action, _named(visits))


def _take_off(order: Order, defect_ids: Collection[str]) -> list[Columns]:
    order.require_open()
    leaving = [order.stop(name, "defect_ids") for name in defect_ids]
    if any(stop["outcome"] for stop in leaving):
        raise Problem(409, "The crew has already been to that stop. Take its outcome back first.", "defect_ids")
    leaving = [stop for stop in order.pending if stop["current_id"] in {each["current_id"] for each in leaving}]
    order.stops = [stop for stop in order.stops if stop not in leaving]
    return leaving


def _save_smaller(book: OrderBook, order: Order, action: str, detail: str) -> None:
    book.save(order, action, detail)
    if order.stops:
        complete_if_done(book, order)
    else:
        cancel(book, order)


def _named(visits: list[Columns]) -> str:
    return ", ".join(stop["defect_id"] for stop in visits)
