"""Erases a reporter's details and photo. The defect stays."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import ReportNoted
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.bus.events import Event
from roadtriage_core.context import Context
from roadtriage_core.database import Record, execute_where_in, lock, upsert
from roadtriage_core.web import Problem
from roadtriage_ingest.drafts import reference
from roadtriage_ingest.privacy import markers
from roadtriage_ingest.privacy.markers import COMMENT, REPORT, Marker
from roadtriage_ingest.reporting.form import PERSONAL
from roadtriage_ingest.reporting.looking_up import REPORTS
from roadtriage_ingest.tables import comments, erasures, import_changes, reporters, reports

LINGER = timedelta(minutes=10)  # A stage that had the photo in hand may still store something derived from it.
SWEEP_S = 30.0
NEW = timedelta(seconds=2 * SWEEP_S)
PHOTOS_AT_ONCE = 20  # New reports wait while these are removed.
ALSO_PERSONAL = ("notices", "request_digest", "details", "language", "link_token")
RESTORE = "(restore)"
CHECKPOINT_WAIT_S = 1.0  # Writers wait for as long.


def erase(context: Context, actor: str, report_ids: Collection[str], comment_ids: Collection[str] = ()) -> None:
    wanted = {Marker(REPORT, it) for it in report_ids} | {Marker(COMMENT, it) for it in comment_ids}
    with context.database.write() as connection:
        lock(connection, reports.name)
        unerased = [
            row.id for row in execute_where_in(connection, REPORTS, reports.c.id, report_ids) if not row.erased_at
        ]
        if execute_where_in(connection, events.TASKS.where(~log.tasks.c.dead), log.events.c.subject, unerased):
            raise Problem(409, "The report is still being examined. Try again when it is no longer pending.")
        photo_keys, logged = apply_markers(connection, wanted, actor)
    context.bus.publish(logged)
    _empty_write_ahead_log(context)
    markers.keep(context.photos.store, wanted)
    discard_unused(context, photo_keys)


def apply_markers(
    connection: Connection, erased: Collection[Marker], actor: str | None = None
) -> tuple[list[str], list[Event]]:
    """Erases them in the database. Gives the photos that may now be unused, and the events.

    Without an actor it repeats earlier erasures, and so leaves alone what is erased already.
    """
    now, ids = datetime.now(UTC), {kind: [it.id for it in erased if it.kind == kind] for kind in (REPORT, COMMENT)}
    rows = [
        row for row in execute_where_in(connection, REPORTS, reports.c.id, ids[REPORT]) if actor or not row.erased_at
    ]
    numbers, blank = [row.number for row in rows], dict.fromkeys((*PERSONAL, *ALSO_PERSONAL))
    upsert(connection, reporters, [{"report": number, "erased_at": now} | blank for number in numbers])
    execute_where_in(connection, reports.update().values(source=""), reports.c.number, numbers)
    execute_where_in(connection, comments.delete(), comments.c.report, numbers)
    photo_keys, noted = release_photos(connection, rows, keep_previews=False)
    silenced = comments.update().values(text="", name=None, email=None, erased=True).returning(comments.c.report)
    commented = {row.report for row in execute_where_in(connection, silenced, comments.c.id, ids[COMMENT])}
    upsert(connection, erasures, [{"report": number, "at": now} for number in commented])
    done = [ActionTaken(actor=actor or RESTORE, action="report_erased", subject_id=row.id) for row in rows]
    if actor and commented:
        done.append(ActionTaken(actor=actor, action="comments_erased", detail=str(len(ids[COMMENT]))))
    return photo_keys, events.append(connection, [*noted, *done])


def release_photos(
    connection: Connection, rows: Sequence[Record], *, keep_previews: bool
) -> tuple[list[str], list[Message]]:
    """The reports let go of their photos, which `sweep` then removes unless another report has them too."""
    now, numbers = datetime.now(UTC), [row.number for row in rows]
    kept = sql.func.coalesce(reports.c.photo_key, reports.c.kept_preview) if keep_previews else None
    execute_where_in(connection, reports.update().values(kept_preview=kept, photo_key=None), reports.c.number, numbers)
    own = {row.number: row.photo_key or row.kept_preview for row in rows}
    upsert(connection, erasures, [{"report": number, "at": now} for number in numbers])
    upsert(connection, erasures, [{"report": it, "at": now, "photo_key": key} for it, key in own.items() if key])
    replaced = sql.select(import_changes.c.photo_key).where(import_changes.c.photo_key.is_not(None))
    earlier = [row.photo_key for row in execute_where_in(connection, replaced, import_changes.c.report, numbers)]
    execute_where_in(connection, import_changes.update().values(photo_key=None), import_changes.c.report, numbers)
    noted: list[Message] = [ReportNoted(report=reference(row._asdict() | {"photo_key": None})) for row in rows]
    return [*filter(None, own.values()), *earlier], noted


def sweep(context: Context) -> None:
    """Finishes what an outage, a crash or a long read kept recent erasures from doing."""
    long_ago = datetime.now(UTC) - LINGER
    with context.database.read() as connection:
        recent = connection.execute(sql.select(erasures)).all()
    if recent:
        markers.catch_up(context)
        # A retention run can remove thousands, so each is removed when it is new, and once more at the end.
        due = [row for row in recent if not long_ago < row.at < datetime.now(UTC) - NEW]
        discard_unused(context, [row.photo_key for row in due if row.photo_key])
        if _empty_write_ahead_log(context):
            with context.database.write() as connection:
                done = erasures.delete().where(erasures.c.at < long_ago)
                execute_where_in(connection, done, erasures.c.report, (row.report for row in recent))


def discard_unused(context: Context, photo_keys: Collection[str]) -> None:
    keys = sorted(photo_keys)
    for start in range(0, len(keys), PHOTOS_AT_ONCE):
        _discard(context, keys[start : start + PHOTOS_AT_ONCE])


def _discard(context: Context, photo_keys: Collection[str]) -> None:
    with context.database.write() as connection:
        lock(connection, reports.name)  # No report may take up a photo between the check and its removal.
        whole = _used(connection, photo_keys, reports.c.photo_key, import_changes.c.photo_key)
        shown = _used(connection, photo_keys, reports.c.kept_preview)
        for key in set(photo_keys) - whole:
            context.photos.remove(key, keep_preview=key in shown)


def _used(connection: Connection, photo_keys: Collection[str], *columns: sql.Column[str]) -> set[str]:
    return {key for it in columns for (key,) in execute_where_in(connection, sql.select(it), it, photo_keys)}


def _empty_write_ahead_log(context: Context) -> bool:
    """SQLite zeroes what is deleted, but the pages as they were stay in its files until a checkpoint."""
    url = context.database.engine.url
    if url.get_backend_name() != "sqlite":
        return True
    with closing(sqlite3.connect(str(url.database), timeout=CHECKPOINT_WAIT_S)) as driver:
        busy, _, _ = driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
