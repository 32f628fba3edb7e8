"""Uploading a video survey, and following it. The track comes first, so that a bad one costs no long upload."""

import hashlib
import secrets
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Body, Form, Query, Request, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import insert
from roadtriage_core.errors import UnreadableError
from roadtriage_core.mount import LIMITS, Mount
from roadtriage_core.text import storable
from roadtriage_core.times import TimeError, parse_time
from roadtriage_core.web import ContextDep, Operator, Problem, Reader, max_body, note
from roadtriage_ingest.surveys.files import DEFAULT_SPACING_M, MAX_SPACING_M, MAX_TRACK_BYTES, MIN_SPACING_M
from roadtriage_ingest.surveys.states import State, change
from roadtriage_ingest.surveys.stored import delete_video
from roadtriage_ingest.surveys.telemetry import read_track
from roadtriage_ingest.surveys.video_parts import PART_BYTES, part_key
from roadtriage_ingest.tables import surveys

MAX_VIDEO_BYTES = 20_000_000_000
MAX_NAME_CHARS = 255
START_HELP = "When the video began, if its own clock is wrong. Without a zone, it is in the city's."
RAW_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}

router = APIRouter(prefix="/api/v1/intake/surveys", tags=["surveys"])


class SurveyState(BaseModel):
    id: str
    name: str
    asset: Asset
    state: State
    frames_total: int | None = Field(description="Null until the video has been opened.")
    frames_done: int = Field(description="The frames that are reports by now.")
    message: str | None = Field(description="Why it failed, or what was assumed or left out.")
    created_at: datetime


_STATES = sql.select(*(surveys.c[name] for name in SurveyState.model_fields))


def _within(name: str) -> Any:
    return Form(ge=LIMITS[name][0], le=LIMITS[name][1])


@router.post("", status_code=201)
@max_body(MAX_TRACK_BYTES + 10_000)
def create_survey(
    context: ContextDep,
    caller: Operator,
    video_name: Annotated[str, Form(min_length=1, max_length=MAX_NAME_CHARS)],
    asset: Annotated[Asset, Form()] = Asset.ROAD,
    spacing_m: Annotated[float, Form(ge=MIN_SPACING_M, le=MAX_SPACING_M)] = DEFAULT_SPACING_M,
    video_start: Annotated[str | None, Form(max_length=64, description=START_HELP)] = None,
    track: UploadFile | None = None,
    camera_height_m: Annotated[float, _within("height_m")] = Mount.height_m,
    camera_fov_deg: Annotated[float, _within("fov_deg")] = Mount.fov_deg,
    camera_pitch_deg: Annotated[float, _within("pitch_deg")] = Mount.pitch_deg,
) -> SurveyState:
    """Takes GPX, NMEA or DJI subtitles, unless the video has its own GPS. It then waits a day for its video."""
    track_name, data = (storable(track.filename or "")[:MAX_NAME_CHARS], track.file.read()) if track else ("", b"")
    try:
        if track_name or data:
            read_track(track_name, data, context.timezone())
    except UnreadableError as error:
        raise Problem(422, str(error), "track") from error
    survey_id, now = f"s-{secrets.token_hex(8)}", datetime.now(UTC)
    row = {
        "id": survey_id,
        "state": State.WAITING,
        "created_at": now,
        "touched_at": now,
        "name": storable(video_name),
        "asset": asset,
        "spacing_m": spacing_m,
        "video_start": _time(context, video_start),
        "mount": asdict(Mount(camera_height_m, camera_fov_deg, camera_pitch_deg)),
        "track_name": track_name,
        "track": data,
        "stored_bytes": 0,
        "frames_done": 0,
    }
    with context.database.write() as connection:
        insert(connection, surveys, [row])
        note(connection, caller, "survey", survey_id)
    return _state(context, survey_id)


@router.put("/{survey_id}/video", status_code=202, openapi_extra={"requestBody": RAW_BODY})
@max_body(MAX_VIDEO_BYTES)
async def upload_video(context: ContextDep, _: Operator, survey_id: str, request: Request) -> SurveyState:
    """The body is the file itself, of 20 GB at most. An upload that breaks off can be sent again."""
    await run_in_threadpool(_move, context, survey_id, surveys.c.state == State.WAITING, state=State.UPLOADING)
    uploading, store = surveys.c.state == State.UPLOADING, context.photos.store
    digest, size_bytes = hashlib.sha256(), 0

    def keep(part: bytes) -> None:
        digest.update(part)
        _move(context, survey_id, uploading, stored_bytes=size_bytes)  # First, so that no part is ever forgotten.
        store.keep(part_key(survey_id, (size_bytes - 1) // PART_BYTES), part)

    def undo() -> None:
        delete_video(store, survey_id, size_bytes)
        change(context, survey_id, uploading, state=State.WAITING, stored_bytes=0)

    try:
        async for part in _parts(request):
            size_bytes += len(part)
            await run_in_threadpool(keep, part)
        await run_in_threadpool(
            _move, context, survey_id, uploading, state=State.RUNNING, video_digest=digest.hexdigest()
        )
    except Exception:
        await run_in_threadpool(undo)
        raise
    return await run_in_threadpool(_state, context, survey_id)


@router.get("")
def list_surveys(
    context: ContextDep, _: Reader, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> list[SurveyState]:
    """The latest first."""
    with context.database.read() as connection:
        rows = connection.execute(_STATES.order_by(surveys.c.created_at.desc()).limit(limit))
        return [SurveyState(**row._mapping) for row in rows]


@router.get("/{survey_id}")
def get_survey(context: ContextDep, _: Reader, survey_id: str) -> SurveyState:
    return _state(context, survey_id)


@router.post("/{survey_id}/resume", status_code=202)
def resume_survey(
    context: ContextDep,
    _: Operator,
    survey_id: str,
    video_start: Annotated[str | None, Body(embed=True, max_length=64, description=START_HELP)] = None,
) -> SurveyState:
    """Tries a failed survey again. Its video is kept for a day."""
    start = {"video_start": _time(context, video_start)} if video_start else {}
    failed = (surveys.c.state == State.FAILED) & surveys.c.track.is_not(None)
    _move(context, survey_id, failed, state=State.RUNNING, message=None, **start)
    return _state(context, survey_id)


@router.delete("/{survey_id}")
def cancel_survey(context: ContextDep, caller: Operator, survey_id: str) -> SurveyState:
    """Drops the video. The frames that are reports already stay."""
    if change(context, survey_id, surveys.c.state.not_in((State.DONE, State.CANCELLED)), state=State.CANCELLED):
        with context.database.write() as connection:
            note(connection, caller, "cancel_survey", survey_id)
    return _state(context, survey_id)


async def _parts(request: Request) -> AsyncIterator[bytes]:
    pending, empty = bytearray(), True
    try:
        async for piece in request.stream():
            pending += piece
            empty &= not piece
            while len(pending) >= PART_BYTES:
                yield bytes(pending[:PART_BYTES])
                del pending[:PART_BYTES]
    except ClientDisconnect:
        raise Problem(400, "The upload broke off.") from None
    if empty:
        raise Problem(422, "The body is empty; it must be the video file.")
    if pending:
        yield bytes(pending)


def _move(context: Context, survey_id: str, condition: sql.ColumnElement[bool], **values: object) -> None:
    if not change(context, survey_id, condition, **values):
        raise Problem(409, f"The survey is {_state(context, survey_id).state}, or its video has been dropped.")


def _state(context: Context, survey_id: str) -> SurveyState:
    with context.database.read() as connection:
        row = connection.execute(_STATES.where(surveys.c.id == survey_id)).first()
    if row is None:
        raise Problem(404, "There is no such survey.")
    return SurveyState(**row._mapping)


def _time(context: Context, text: str | None) -> datetime | None:
    try:
        return parse_time(text, context.timezone()) if text else None
    except TimeError as error:
        raise Problem(422, f"The video's start {error}.", "video_start") from error
