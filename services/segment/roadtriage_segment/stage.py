"""Finds the road in each photo."""

from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import PhotoAccepted, RoadSegmented
from roadtriage_core import vision
from roadtriage_core.context import Context
from roadtriage_core.database import upsert
from roadtriage_core.inference import ROAD_SEGMENTER
from roadtriage_core.photos import encode_mask
from roadtriage_core.tables.vision import segmentations

Finding = tuple[RoadSegmented, bytes]


class Segment:
    name = "segment"
    batch_size = 8

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: PhotoAccepted) -> Finding:
        model = self._context.model(ROAD_SEGMENTER)
        rgb = self._context.photos.rgb(message.report.photo_key)
        logits, version = model.infer(vision.model_input(rgb, model.side_px))
        road = vision.decode_road(logits)
        fraction = round(float(road.mean()), 4)
        return RoadSegmented(report=message.report, road_fraction=fraction, model=version), encode_mask(road)

    def record(self, connection: Connection, findings: list[Finding]) -> list[RoadSegmented]:
        rows = {
            found.report.number: {"road_fraction": found.road_fraction, "mask_png": png, "model": found.model}
            for found, png in findings
        }
        upsert(connection, segmentations, [{"report": number} | row for number, row in rows.items()])
        return [found for found, _ in findings]
