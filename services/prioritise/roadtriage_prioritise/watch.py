"""Asks for a new ranking when no event would: after a start with other settings, and on each new day if age counts."""

import logging
import threading
from importlib import import_module

import sqlalchemy as sql

from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage_core import events
from roadtriage_core.context import Context
from roadtriage_core.errors import OutageError
from roadtriage_core.tables.prioritise import members
from roadtriage_prioritise.basis import Basis

PERIOD_S = 60.0

log = logging.getLogger(__name__)


def watch(context: Context, basis: Basis, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            check(context, basis)
        except OutageError as error:
            log.warning("Waiting: %s", error)
        stopping.wait(PERIOD_S)


def check(context: Context, basis: Basis) -> None:
    with context.database.read() as connection:
        if connection.scalar(sql.select(members.c.cell).limit(1)) is None:
            return
        due = basis.has_changed(connection)
        basis.scorer(connection)  # The layers and the library load here, or else a write transaction waits for them.
    import_module("hdbscan")
    if due:
        with context.database.write() as connection:
            logged = events.append(connection, [RankingDue()])
        context.bus.publish(logged)
