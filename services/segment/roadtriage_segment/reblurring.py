"""Makes previews outside the pipeline: for a crew's photo, after blurring by hand, and for an older archive."""

import logging
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import PreviewDue, PreviewsDue, RegionBlurred
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.segment import LOST
from roadtriage_core.arrays import Pixels
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import lock
from roadtriage_core.errors import UnreadableError
from roadtriage_core.geo.camera import Camera
from roadtriage_core.imaging import images, tiles
from roadtriage_core.store.photos import LostPhotoError, unblurred_preview_key
from roadtriage_segment.previews import Regions, find_masks, hide_regions, record_previews, write_preview
from roadtriage_segment.tables import previews

PHOTOS_PER_STEP = 8
Request = PreviewDue | PreviewsDue | RegionBlurred

_WAITING = sql.select(previews.c.photo_key).where(previews.c.model.is_(None)).limit(PHOTOS_PER_STEP)

log = logging.getLogger(__name__)


class Finding(NamedTuple):
    request: Request
    models: dict[str, str]
    """What made each new preview."""


class Reblur:
    name = "preview"
    batch_size = 4

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, request: Request) -> Finding:
        if isinstance(request, RegionBlurred):
            return Finding(request, {})
        if isinstance(request, PreviewDue):
            return Finding(request, {request.photo_key: self._make(request.photo_key, [] if request.unblur else None)})
        with self._context.database.read_autocommit() as connection:
            keys = connection.scalars(_WAITING).all()
        return Finding(request, {key: self._make(key, None) for key in keys})

    def record(self, connection: Connection, findings: list[Finding]) -> list[Message]:
        lock(connection, previews.name)
        for request, models in findings:
            if isinstance(request, RegionBlurred):
                own = previews.c.photo_key == request.photo_key
                regions = [
                    *(connection.scalar(sql.select(previews.c.regions_xyxy).where(own)) or []),
                    [*request.box_xyxy],
                ]
                connection.execute(previews.update().where(own).values(regions_xyxy=regions))
                hide_regions(self._context, request.photo_key, regions)
            elif isinstance(request, PreviewDue) and request.unblur and models[request.photo_key] != LOST:
                connection.execute(
                    previews.update().where(previews.c.photo_key == request.photo_key).values(regions_xyxy=[])
                )
            record_previews(self._context, connection, models)
        more = any(isinstance(request, PreviewsDue) and models for request, models in findings)
        return [PreviewsDue()] if more else []

    def _make(self, key: str, regions: Regions | None) -> str:
        with self._context.database.read_autocommit() as connection:
            report = connection.execute(sql.select(reports).where(reports.c.photo_key == key).limit(1)).first()
        if (rgb := self._pixels(key)) is None:
            return LOST
        asset, camera = Asset(report.asset if report else Asset.ROAD), report and report.camera
        tile_share = (
            tiles.tile_share(asset, Camera(**camera), (report.width_px, report.height_px)) if report and camera else 0
        )
        masks = find_masks(self._context, rgb, asset, tile_share)
        write_preview(self._context, key, rgb, masks.private, regions)
        self._context.photos.store.delete(unblurred_preview_key(key))
        return masks.model

    def _pixels(self, key: str) -> Pixels | None:
        """Where the original is lost, the old preview may be all that is left of the photo."""
        try:
            return self._context.photos.rgb(key)
        except LostPhotoError as error:
            log.warning("A preview is not made from its original: %s", error)
        old = self._context.photos.store.get(unblurred_preview_key(key))
        with suppress(UnreadableError):
            return images.decode(old or b"").rgb
        return None
