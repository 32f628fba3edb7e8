"""Finds the road in each photo, and blurs its people and vehicles."""

from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import PhotoAccepted, RoadSegmented
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import upsert
from roadtriage_core.inference import vision
from roadtriage_core.store.photos import encode_mask
from roadtriage_segment.previews import find_masks, record_previews, write_preview
from roadtriage_segment.tables import segmentations

Finding = tuple[RoadSegmented, dict[str, object]]


class Segment:
    name = "segment"
    batch_size = 8

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: PhotoAccepted) -> Finding:
        report = message.report
        rgb = self._context.photos.rgb(report.photo_key)
        road, private, most, model = find_masks(self._context, rgb, report.asset, report.tile_share)
        write_preview(self._context, report.photo_key, rgb, private)
        found = RoadSegmented(report=report, road_fraction=round(float(road.mean()), 4), model=model)
        if message.report.asset == Asset.ROAD:
            found.road_box_xyxy.extend(vision.road_box(road))
        brightness = round(float(rgb[len(rgb) // 2 :: 16, ::16].mean()) / 255, 3)
        return found, {"mask_png": encode_mask(road), "tile_road_fraction": most, "brightness": brightness}

    def record(self, connection: Connection, findings: list[Finding]) -> list[RoadSegmented]:
        rows = {
            found.report.number: {"road_fraction": found.road_fraction, "model": found.model} | columns
            for found, columns in findings
        }
        upsert(connection, segmentations, [{"report": number} | row for number, row in rows.items()])
        record_previews(self._context, connection, {found.report.photo_key: found.model for found, _ in findings})
        return [found for found, _ in findings]
