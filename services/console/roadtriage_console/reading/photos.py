"""Photos: their blurred previews, their road masks, their originals, and blurring by hand."""

from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Request, Response
from google.protobuf.message import Message
from pydantic import BaseModel, Field

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import PreviewDue, RegionBlurred
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.segment import previews, segmentations
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_core.imaging import images
from roadtriage_core.store.photos import LostPhotoError, encode_preview
from roadtriage_core.web import Caller, ContextDep, Operator, Problem, Reader, deliver, note
from roadtriage_core.web.asking import QUEUED, STILL_QUEUED
from roadtriage_core.web.callers import OriginalsReader
from roadtriage_core.web.pictures import picture, preview

router = APIRouter(prefix="/api/v1/photos", tags=["reports"])
ORIGINAL_SIDE_PX = 2048
MAX_REGIONS = 50
JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}
Share = Annotated[float, Field(ge=0, le=1)]


class Region(BaseModel, extra="forbid"):
    box_xyxy: tuple[Share, Share, Share, Share] = Field(description="In shares of the photo's width and height.")


@router.get("/{photo_key}", response_class=Response, responses=JPEG)
def read_photo(context: ContextDep, request: Request, _: Reader, photo_key: str) -> Response:
    """Upright, reduced in size, without metadata, and with people and vehicles blurred."""
    return preview(context, request, photo_key if _report_with(context, photo_key) else None)


@router.get("/{photo_key}/mask", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def read_mask(context: ContextDep, request: Request, _: Reader, photo_key: str) -> Response:
    """White for road. Stretch it over the whole photo."""
    mask = sql.select(segmentations.c.mask_png).join(reports, reports.c.number == segmentations.c.report)
    with context.database.read() as connection:
        return picture(request, connection.scalar(mask.where(_shows(photo_key)).limit(1)), "image/png")


@router.get("/{photo_key}/original", response_class=Response, responses=JPEG)
def read_original(context: ContextDep, caller: OriginalsReader, photo_key: str) -> Response:
    """Not blurred, and without metadata. Each look is in the history."""
    report = _required(_report_with(context, photo_key))
    try:
        photo = images.decode(context.photos.original(photo_key), ORIGINAL_SIDE_PX, stored=True)
    except LostPhotoError:
        raise Problem(404, "The original is no longer kept.", "photo_key") from None
    with context.database.write() as connection:
        note(connection, caller, "original_viewed", report.id)
    return Response(encode_preview(photo.rgb), media_type="image/jpeg")


@router.post("/{photo_key}/blur", status_code=204, responses=QUEUED)
def blur_region(context: ContextDep, caller: Operator, photo_key: str, region: Region) -> None:
    """Blurs a further part of the preview. It stays blurred when a new model looks at the photo."""
    report, (x1, y1, x2, y2) = _required(_report_with(context, photo_key)), region.box_xyxy
    if not (x1 < x2 and y1 < y2):
        raise Problem(422, "The region has no area. Give its left, top, right and bottom.", "box_xyxy")
    with context.database.read() as connection:
        regions = connection.scalar(sql.select(previews.c.regions_xyxy).where(previews.c.photo_key == photo_key))
    if regions is None:
        raise Problem(409, "The photo is still being examined. Try again in a moment.", "photo_key")
    if len(regions) >= MAX_REGIONS:
        raise Problem(409, f"The photo has {MAX_REGIONS} blurred regions already, which is the limit.", "box_xyxy")
    _ask(context, caller, RegionBlurred(photo_key=photo_key, box_xyxy=region.box_xyxy), "photo_blurred", report)


@router.delete("/{photo_key}/blur", status_code=204, responses=QUEUED)
def unblur_regions(context: ContextDep, caller: Operator, photo_key: str) -> None:
    """Takes back all blurring by hand. What the model blurs stays blurred."""
    if (report := _required(_report_with(context, photo_key))).photo_key is None:
        raise Problem(409, "The original is no longer kept, so the blurring cannot be taken back.", "photo_key")
    _ask(context, caller, PreviewDue(photo_key=photo_key, unblur=True), "photo_unblurred", report)


def _shows(photo_key: str) -> sql.ColumnElement[bool]:
    return (reports.c.photo_key == photo_key) | (reports.c.kept_preview == photo_key)


def _report_with(context: Context, photo_key: str) -> Record | None:
    with context.database.read_autocommit() as connection:
        return connection.execute(
            sql.select(reports.c.id, reports.c.photo_key).where(_shows(photo_key)).limit(1)
        ).first()


def _required(report: Record | None) -> Record:
    if report is None:
        raise Problem(404, "There is no such picture, or it was erased.", "photo_key")
    return report


def _ask(context: Context, caller: Caller, request: Message, action: str, report: Record) -> None:
    with context.database.write() as connection:
        logged = events.append(
            connection, [request, ActionTaken(actor=caller.name, action=action, subject_id=report.id)]
        )
    if not deliver(context, logged):
        raise Problem(202, STILL_QUEUED)
