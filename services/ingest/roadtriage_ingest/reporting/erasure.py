"""Erases a reporter's details and photo. The defect stays."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import ReportNoted
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.context import Context
from roadtriage_core.database import execute_where_in, lock, upsert
from roadtriage_core.web import Caller, Problem
from roadtriage_ingest.drafts import reference
from roadtriage_ingest.reporting.form import PERSONAL
from roadtriage_ingest.reporting.looking_up import report_for
from roadtriage_ingest.tables import comments, erasures, import_changes, reporters, reports

LINGER = timedelta(minutes=10)  # A stage that had the photo in hand may still store something derived from it.
SWEEP_S = 30.0
CHECKPOINT_WAIT_S = 1.0  # Writers wait for as long.


def erase(context: Context, caller: Caller, report_id: str) -> None:
    now = datetime.now(UTC)
    with context.database.write() as connection:
        lock(connection, reports.name)
        report = report_for(connection, caller, report_id)
        work = sql.select(log.tasks).join(log.events, log.events.c.sequence == log.tasks.c.sequence)
        waiting = work.where(log.events.c.subject == report.id, ~log.tasks.c.dead)
        if not report.erased_at and connection.execute(waiting).first():
            raise Problem(409, "The report is still being examined. Try again when it is no longer pending.")
        connection.execute(reports.update().where(reports.c.number == report.number).values(photo_key=None, source=""))
        blank = dict.fromkeys((*PERSONAL, "notices", "request_digest", "details"))
        upsert(connection, reporters, [{"report": report.number, "erased_at": now} | blank])
        connection.execute(comments.delete().where(comments.c.report == report.number))
        photo = {"photo_key": report.photo_key} if report.photo_key else {}
        upsert(connection, erasures, [{"report": report.number, "at": now} | photo])
        replaced = (import_changes.c.report == report.number) & import_changes.c.photo_key.is_not(None)
        earlier_photos = connection.scalars(sql.select(import_changes.c.photo_key).where(replaced)).all()
        connection.execute(import_changes.update().where(replaced).values(photo_key=None))
        noted = ReportNoted(report=reference(dict(report._mapping) | {"photo_key": None}))
        logged = events.append(
            connection, [noted, ActionTaken(actor=caller.name, action="report_erased", subject_id=report.id)]
        )
    context.bus.publish(logged)
    _empty_write_ahead_log(context)
    discard_unused(context, [*photo.values(), *earlier_photos])


def sweep(context: Context) -> None:
    """Finishes what an outage, a crash or a long read kept recent erasures from doing."""
    long_ago = datetime.now(UTC) - LINGER
    with context.database.read() as connection:
        recent = connection.execute(sql.select(erasures)).all()
    if recent:
        discard_unused(context, [row.photo_key for row in recent if row.photo_key])
        if _empty_write_ahead_log(context):
            with context.database.write() as connection:
                done = erasures.delete().where(erasures.c.at < long_ago)
                execute_where_in(connection, done, erasures.c.report, (row.report for row in recent))


def discard_unused(context: Context, photo_keys: Collection[str]) -> None:
    with context.database.write() as connection:
        lock(connection, reports.name)  # No report may take up a photo between the check and its removal.
        columns = (reports.c.photo_key, import_changes.c.photo_key)
        used = [
            row for column in columns for row in execute_where_in(connection, sql.select(column), column, photo_keys)
        ]
        for key in set(photo_keys) - {row.photo_key for row in used}:
            context.photos.remove(key)


def _empty_write_ahead_log(context: Context) -> bool:
    """SQLite zeroes what is deleted, but the pages as they were stay in its files until a checkpoint."""
    url = context.database.engine.url
    if url.get_backend_name() != "sqlite":
        return True
    with closing(sqlite3.connect(str(url.database), timeout=CHECKPOINT_WAIT_S)) as driver:
        busy, _, _ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
