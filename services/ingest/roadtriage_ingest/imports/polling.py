"""Polls the Open311 endpoints that the settings name, and imports what they say."""

import logging
import threading
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import sqlalchemy as sql

from roadtriage_core.context import Context
from roadtriage_core.database import upsert
from roadtriage_core.errors import UserError
from roadtriage_core.loops import Loop
from roadtriage_ingest.imports.endpoint import Endpoint, as_table
from roadtriage_ingest.imports.importing import Import, Order
from roadtriage_ingest.settings import IngestSettings
from roadtriage_ingest.tables import reports, requests, sources

CHECK_S = 5.0
ACTOR = "Open311 poll"

log = logging.getLogger(__name__)


def loops(context: Context) -> list[Loop]:
    pause_s = min(CHECK_S, 60 * IngestSettings.of(context.settings).poll_minutes)
    names = IngestSettings.of(context.settings).open311_sources
    return [Loop(f"poll-{name}", partial(_poll_if_due, context, name), pause_s) for name in names]


def _poll_if_due(context: Context, name: str, stopping: threading.Event) -> None:
    if _take_turn(context, name):
        poll(context, name, stopping)


def poll(context: Context, name: str, stopping: threading.Event) -> None:
    """An endpoint that fails changes nothing, and its error is shown with the source."""
    error = None
    try:
        _import(context, name, stopping)
    except UserError as failure:
        error = str(failure)
        log.warning("The source %s cannot be polled: %s", name, error)
    except Exception:
        error = "The poll failed; the log has the error."
        raise
    finally:
        with context.database.write() as connection:
            connection.execute(sources.update().where(sources.c.name == name).values(poll_error=error))


def _import(context: Context, name: str, stopping: threading.Event) -> None:
    job = Import(context, Order(ACTOR, [], name))
    still_open = sql.select(requests.c.outside_id).join(reports, reports.c.number == requests.c.report)
    with context.database.read() as connection:
        open_ids = set(connection.scalars(still_open.where(requests.c.source == name, ~reports.c.closed)))
    with Endpoint(str(IngestSettings.of(context.settings).open311_sources[name]), stopping) as endpoint:
        found = endpoint.requests(job.reader.remembered, open_ids)
    rows = list(job.reader.read(as_table(found), name, Path()))
    if job.preview(rows).changes_anything:  # The list of imports would otherwise fill with empty ones.
        job.store(rows)


def _take_turn(context: Context, name: str) -> bool:
    """Of all replicas, the one that moves the time on polls."""
    now = datetime.now(UTC)
    due = sources.c.polled_at.is_(None) | (
        sources.c.polled_at <= now - timedelta(minutes=IngestSettings.of(context.settings).poll_minutes)
    )
    with context.database.write() as connection:
        upsert(connection, sources, [{"name": name, "options": {}, "stand_in_points": []}], overwrite=False)
        return (
            connection.execute(sources.update().where(sources.c.name == name, due).values(polled_at=now)).rowcount == 1
        )
