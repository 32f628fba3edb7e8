"""Feeds uploaded videos into the pipeline a few frames at a time, and takes up those that were interrupted."""

import logging
import secrets
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import sqlalchemy as sql

from roadtriage_core.bus.tables import tasks
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import Record
from roadtriage_core.errors import OutageError, UnreadableError
from roadtriage_core.mount import Mount
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.surveys.states import State, change
from roadtriage_ingest.surveys.stored import delete_video, open_stored
from roadtriage_ingest.tables import reports, surveys

POLL_S, ROOM_POLL_S = 1.0, 0.1
LEASE = timedelta(seconds=60)
KEPT_FOR = timedelta(days=1)
MAX_QUEUED = 16
_QUEUED = sql.select(
    sql.select(tasks.c.sequence)
    .where(tasks.c.stage.in_(("segment", "detect", "register", "match")), ~tasks.c.dead)
    .offset(MAX_QUEUED - 1)
    .limit(1)
    .exists()
)

log = logging.getLogger(__name__)


class _Interrupted(Exception):
    """The service is stopping, or the survey was cancelled or taken over."""


def step(context: Context, stopping: threading.Event) -> None:
    """Clears up after the surveys that have ended, and runs the oldest that nobody is running."""
    now = datetime.now(UTC)
    free = (surveys.c.state == State.RUNNING) & (surveys.c.worker.is_(None) | (surveys.c.touched_at < now - LEASE))
    abandoned = (surveys.c.state != State.RUNNING) & (surveys.c.touched_at < now - KEPT_FOR)
    spent = surveys.c.track.is_not(None) & (surveys.c.state.in_((State.DONE, State.CANCELLED)) | abandoned)
    with context.database.read() as connection:
        ended = connection.execute(sql.select(surveys.c.id, surveys.c.state, surveys.c.stored_bytes).where(spent)).all()
        oldest = connection.execute(sql.select(surveys).where(free).order_by(surveys.c.created_at).limit(1)).first()
    for row in ended:
        delete_video(context.photos.store, row.id, row.stored_bytes)
        state = State.CANCELLED if row.state in (State.WAITING, State.UPLOADING) else row.state
        change(context, row.id, spent, state=state, track=None, stored_bytes=0)
    if oldest and change(context, oldest.id, free, worker=(worker := secrets.token_hex(8))):
        _Run(context, oldest, worker, stopping).finish()


class _Run:
    def __init__(self, context: Context, row: Record, worker: str, stopping: threading.Event) -> None:
        self._context, self._row, self._stopping = context, row, stopping
        self._ours = (surveys.c.state == State.RUNNING) & (surveys.c.worker == worker)

    def finish(self) -> None:
        outcome: dict[str, object] = {}
        try:
            with suppress(_Interrupted):
                self._feed()
                outcome = {"state": State.DONE}
        except OutageError:
            raise
        except UnreadableError as error:
            outcome = {"state": State.FAILED, "message": str(error)}
        except Exception:
            log.exception("Survey %s failed", self._row.id)
            outcome = {"state": State.FAILED, "message": "The video could not be processed; the log has the error."}
        finally:
            change(self._context, self._row.id, self._ours, worker=None, **outcome)

    def _feed(self) -> None:
        from roadtriage_ingest.surveys.survey import Footage, Survey  # FFmpeg is loaded once there is a video.

        context, row = self._context, self._row
        video = partial(open_stored, context.photos.store, row.id, row.stored_bytes)
        asset = Asset(row.asset)
        chosen = asset, row.spacing_m, row.video_start, Mount(**row.mount or {})
        footage = Footage(row.name, video, row.video_digest, row.track_name, row.track, *chosen)
        survey = Survey(footage, context.timezone())
        with context.database.read() as connection:
            stored = set(connection.scalars(sql.select(reports.c.id).where(reports.c.survey == survey.key)))
        count = len(stored.intersection(survey.frame_ids.values()))
        self._note(frames_total=len(survey.frame_ids), frames_done=count, message=" ".join(survey.notes) or None)
        intake = Intake(context, asset)
        for frame in survey.frames(stored):
            self._wait_for_room()
            intake.commit([intake.prepare(frame)], background=True)
            self._note(frames_done=(count := count + 1))
        self._note(frames_total=count)

    def _wait_for_room(self) -> None:
        """Decoding ahead of the pipeline would only take the processor from it."""
        renew_at = datetime.now(UTC) + LEASE / 10
        while True:
            with self._context.database.read() as connection:
                full = connection.scalar(_QUEUED)
            if self._stopping.wait(ROOM_POLL_S if full else 0):
                raise _Interrupted
            if not full:
                return
            if datetime.now(UTC) > renew_at:
                self._note()
                renew_at += LEASE / 10

    def _note(self, **values: object) -> None:
        if not change(self._context, self._row.id, self._ours, **values):
            raise _Interrupted
