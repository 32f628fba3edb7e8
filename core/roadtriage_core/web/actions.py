"""What a person does goes into the event log."""

import time
from collections.abc import Callable, Sequence

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage_core.bus import events
from roadtriage_core.bus.events import Event
from roadtriage_core.bus.tables import events as logged_events
from roadtriage_core.bus.tables import tasks
from roadtriage_core.context import Context
from roadtriage_core.database import lock
from roadtriage_core.web.credentials import Caller

PATIENCE_S = 5.0
POLL_S = 0.01


def send(context: Context, message: Message, check: Callable[[Connection], None] = lambda _: None) -> bool:
    """Logs and delivers an event. `check` may refuse it, and nothing else is logged between the two."""
    with context.database.write() as connection:
        lock(connection, logged_events.name)
        check(connection)
        logged = events.append(connection, [message])
    return deliver(context, logged)


def deliver(context: Context, logged: Sequence[Event]) -> bool:
    """Publishes the events of one commit, and waits for their stages. False means that some are still queued."""
    context.bus.publish(logged)
    return wait_for_stages(context, logged)


def wait_for_stages(context: Context, logged: Sequence[Event]) -> bool:
    if not logged:
        return True
    waiting = sql.select(tasks.c.stage).where(tasks.c.sequence.between(logged[0].sequence, logged[-1].sequence))
    deadline, pause_s = time.monotonic() + PATIENCE_S, POLL_S
    while time.monotonic() < deadline:
        time.sleep(pause_s := pause_s * 1.3)
        with context.database.read() as connection:
            if connection.scalar(waiting.limit(1)) is None:
                return True
    return False


def note(connection: Connection, caller: Caller, action: str, subject_id: str, detail: str = "") -> None:
    """Adds a line to the history. Call it last in the transaction that makes the change."""
    events.append(connection, [ActionTaken(actor=caller.name, action=action, subject_id=subject_id, detail=detail)])
