"""The event log. A result and its events commit together, and an event is a task for each stage that subscribes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.subscriptions import ALWAYS_BACKGROUND, SUBSCRIBERS
from roadtriage.v1 import decisions_pb2
from roadtriage_core.bus.tables import events, tasks
from roadtriage_core.database import Record, insert, next_number

TYPES: dict[str, type[Message]] = {kind.DESCRIPTOR.full_name: kind for kind in SUBSCRIBERS}
TASKS = sql.select(events, tasks.c.stage).join(tasks, tasks.c.sequence == events.c.sequence)


@dataclass(frozen=True, slots=True)
class Event:
    sequence: int
    at: datetime
    message: Any
    background: bool
    """Part of an import or a survey, which waits while anything else does."""
    stage: str | None = None
    """The subscriber that this delivery is for."""
    again: bool = field(default=False, compare=False)
    """It may have been in the hands of a process that ended."""

    @property
    def type(self) -> str:
        return str(self.message.DESCRIPTOR.full_name)

    @property
    def subject(self) -> str:
        """The id of the report or defect that the event is about; empty for others."""
        about = getattr(self.message, "report", None) or getattr(self.message, "defect", None)
        if about:
            return str(about.id)
        if isinstance(self.message, decisions_pb2.DecisionMade):
            decision = getattr(self.message, str(self.message.WhichOneof("decision")))
            names = (getattr(decision, name, "") for name in ("defect_id", "report_id", "subject_id"))
            return str(next(filter(None, names), None) or decision.defect_ids[0])
        return str(getattr(self.message, "subject_id", ""))


def append(connection: Connection, messages: Sequence[Message], *, background: bool = False) -> list[Event]:
    """Logs the messages, and gives a delivery for each subscriber, or one without a stage if there is none.

    Call it last in a transaction, since it holds the log's lock until the commit.
    """
    if not messages:
        return []
    now, rows, deliveries = datetime.now(UTC), [], list[Event]()
    for sequence, message in enumerate(messages, next_number(connection, events.c.sequence)):
        waits = background or isinstance(message, ALWAYS_BACKGROUND)
        deliveries += [Event(sequence, now, message, waits, stage) for stage in SUBSCRIBERS[type(message)] or [None]]
        about = {"type": deliveries[-1].type, "subject": deliveries[-1].subject}
        rows.append({"sequence": sequence, "at": now, "background": waits, "body": message.SerializeToString()} | about)
    insert(connection, events, rows)
    fresh = {"tries": 0, "crashes": 0, "dead": False}
    insert(connection, tasks, [{"sequence": e.sequence, "stage": e.stage} | fresh for e in deliveries if e.stage])
    return deliveries


def from_row(row: Record, stage: str | None = None) -> Event:
    return Event(row.sequence, row.at, TYPES[row.type].FromString(row.body), row.background, stage)


def task_of(event: Event) -> sql.ColumnElement[bool]:
    return (tasks.c.sequence == event.sequence) & (tasks.c.stage == event.stage)


def head(connection: Connection) -> int:
    """The cursor at the end of the log."""
    return connection.scalar(sql.select(sql.func.max(events.c.sequence))) or 0


def since(connection: Connection, cursor: int, kinds: Iterable[type[Message]], limit: int) -> list[Event]:
    names = [kind.DESCRIPTOR.full_name for kind in kinds]
    query = sql.select(events).where(events.c.sequence > cursor, events.c.type.in_(names))
    return [from_row(row) for row in connection.execute(query.order_by(events.c.sequence).limit(limit))]


def unfinished(connection: Connection, *, dead: bool = False) -> list[Event]:
    query = TASKS.where(tasks.c.dead == dead).order_by(tasks.c.sequence)
    return [from_row(row, row.stage) for row in connection.execute(query)]
