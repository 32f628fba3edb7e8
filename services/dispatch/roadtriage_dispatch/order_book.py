"""One transaction's changes to work orders, with the events that follow from them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.planning_pb2 import OrderChanged
from roadtriage_contracts.views.dedupe import decisions, defects
from roadtriage_contracts.work_orders import OrderState
from roadtriage_core import geo
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.database import insert, lock, upsert
from roadtriage_core.web import Problem, deliver
from roadtriage_dispatch.tables import stops, work_orders

Columns = dict[str, Any]

_current = defects.alias("current")
_STOPS = (
    sql.select(stops, _current.c.id.label("current_id"), _current.c.state.label("current_state"))
    .add_columns(sql.exists().where(decisions.c.id == stops.c.decision_id).label("decided"))
    .join(defects, defects.c.id == stops.c.defect_id)
    .join(_current, _current.c.id == sql.func.coalesce(defects.c.merged_into, defects.c.id))
    .order_by(stops.c.position)
)


@dataclass
class Order:
    row: Columns
    stops: list[Columns]
    """In visiting order. Each also has `current_id`, `current_state`, and whether its closing is `decided`."""
    defects_before: set[str] = field(default_factory=set)

    @property
    def id(self) -> str:
        return str(self.row["id"])

    @property
    def pending(self) -> list[Columns]:
        return [stop for stop in self.stops if not stop["outcome"]]

    def require_open(self) -> None:
        if self.row["state"] != OrderState.OPEN:
            closed = f"{self.row['closed_by']} has already {self.row['state']} work order {self.id}."
            raise Problem(409, closed, "order_id")

    def stop(self, defect_id: str, field: str) -> Columns:
        for name in ("defect_id", "current_id"):
            if found := [stop for stop in self.stops if stop[name] == defect_id]:
                return found[0]
        raise Problem(422, f"The defect {defect_id} is not in work order {self.id}.", field)


def load_order(connection: Connection, order_id: str) -> Order:
    row = connection.execute(sql.select(work_orders).where(work_orders.c.id == order_id)).first()
    if row is None:
        raise Problem(404, "There is no such work order.", "order_id")
    visits = [stop._asdict() for stop in connection.execute(_STOPS.where(stops.c.work_order_id == order_id))]
    return Order(row._asdict(), visits, {stop["defect_id"] for stop in visits})


class OrderBook:
    def __init__(self, connection: Connection, actor: str) -> None:
        lock(connection, work_orders.name)
        self.connection, self.actor = connection, actor
        self.messages: list[Message] = []

    def save(self, order: Order, action: str, detail: str = "") -> None:
        """Stores the order as it is now, and adds a line to its history."""
        is_open = order.row["state"] == OrderState.OPEN
        for position, stop in enumerate(order.stops, 1):
            holds = bool(stop["decision_id"] and not stop["decided"]) if stop["outcome"] else is_open
            stop |= {"work_order_id": order.id, "position": position, "holds": holds}
        order.row |= _summary(order.stops) | {"revision": order.row["revision"] + 1}
        upsert(self.connection, work_orders, [order.row])
        self.connection.execute(stops.delete().where(stops.c.work_order_id == order.id))
        insert(self.connection, stops, [{column.name: stop[column.name] for column in stops.c} for stop in order.stops])
        changed = OrderChanged(
            work_order_id=order.id,
            revision=order.row["revision"],
            holds=[
                {"defect_id": it["defect_id"], "decision_id": it["decision_id"]} for it in order.stops if it["holds"]
            ],
            defect_ids=order.defects_before | {stop["defect_id"] for stop in order.stops},
            cluster_id=None if order.defects_before else order.row["cluster_id"],
        )
        self.messages += [ActionTaken(actor=self.actor, action=action, subject_id=order.id, detail=detail), changed]


@contextmanager
def editing(context: Context, actor: str) -> Iterator[OrderBook]:
    """Commits at the end, and then waits a little for the ranking and the defects to follow."""
    with context.database.write() as connection:
        yield (book := OrderBook(connection, actor))
        logged = events.append(connection, book.messages)
    deliver(context, logged)


def _summary(visits: Sequence[Columns]) -> Columns:
    summary = {"defect_count": len(visits), "priority": round(sum(stop["score"] for stop in visits), 6), "length_m": 0}
    if not visits:
        return summary
    lat_lon = np.array([(stop["lat"], stop["lon"]) for stop in visits])
    lat, lon = geo.centre(lat_lon)
    return summary | {"lat": lat, "lon": lon, "length_m": round(float(geo.distance_m(lat_lon[:-1], lat_lon[1:]).sum()))}
