"""Finds damage in the box around the road. Masking out all but the road would cost more accuracy than it gains."""

from collections import defaultdict

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.common_pb2 import Detection
from roadtriage.v1.pipeline_pb2 import DamageDetected, RoadSegmented, SightingsDecided
from roadtriage_contracts.sighting_ids import sighting_id
from roadtriage_contracts.views.segment import segmentations
from roadtriage_core.arrays import Bools
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import Record, execute_where_in, lock, upsert
from roadtriage_core.imaging import boxes
from roadtriage_core.inference import BRIDGE_DETECTOR, ROAD_DETECTOR, vision
from roadtriage_core.store.photos import decode_mask
from roadtriage_detect.tables import detections, inspections
from roadtriage_detect.tiling import TiledDetector

DETECTORS = {Asset.ROAD: ROAD_DETECTOR, Asset.BRIDGE: BRIDGE_DETECTOR}
SAME_BOX_IOU = 0.3


class Detect:
    name = "detect"
    batch_size = 8

    def __init__(self, context: Context) -> None:
        self._context = context
        self._tiled = TiledDetector(context.settings.workers, context.settings.min_confidence)

    def examine(self, message: RoadSegmented | SightingsDecided) -> DamageDetected | SightingsDecided:
        if isinstance(message, SightingsDecided):
            return message
        asset = Asset(message.report.asset)
        model = self._context.model(DETECTORS[asset])
        key, tile_share = message.report.photo_key, message.report.tile_share
        if tile_share:
            road = self._road(message.report.number) if asset is Asset.ROAD else None
            families = [name.family for name in asset.classes]
            found, version = self._tiled.detect(model, self._context.photos.original(key), tile_share, road, families)
        else:
            rgb, within = self._context.photos.rgb(key), message.road_box_xyxy or vision.WHOLE_XYXY
            found, version = vision.find_damage(model, rgb, self._context.settings.min_confidence, within)
        rows = zip(found.class_ids, found.confidences.tolist(), found.boxes_xyxy.round(6).tolist(), strict=True)
        damage = [Detection(damage_class=asset.classes[i], confidence=score, box_xyxy=box) for i, score, box in rows]
        return DamageDetected(report=message.report, detections=damage, model=version)

    def _road(self, number: int) -> Bools | None:
        """None for a frame that failed the road check: should a person overrule that, all its damage must be there."""
        with self._context.database.read() as connection:
            row = connection.execute(sql.select(segmentations).where(segmentations.c.report == number)).one()
        return decode_mask(row.mask_png) if row.tile_road_fraction >= vision.MIN_ROAD_FRACTION else None

    def record(self, connection: Connection, findings: list[DamageDetected | SightingsDecided]) -> list[DamageDetected]:
        """A photo that is examined again, by a new model say, keeps each detection that a person decided about."""
        lock(connection, self.name)
        for news in (it for it in findings if isinstance(it, SightingsDecided)):
            for changed, decided in ((news.held, True), (news.freed, False)):
                execute_where_in(connection, detections.update().values(decided=decided), detections.c.id, changed)
        latest = {found.report.number: found for found in findings if isinstance(found, DamageDetected)}
        inspected = execute_where_in(connection, inspections, inspections.c.report, latest)
        last_index = {row.report: row.last_index for row in inspected}
        before: defaultdict[int, list[Record]] = defaultdict(list)
        for row in execute_where_in(connection, detections, detections.c.report, last_index):
            before[row.report].append(row)
        rows, summaries, gone = [], [], []
        for number, found in latest.items():
            ids, last = _inherit_ids(found, before[number]), last_index.get(number, 0)
            for position, detection in enumerate(found.detections):
                if position not in ids:
                    ids[position] = sighting_id(number, last := last + 1)
                rows.append({"id": ids[position], "report": number, "model": found.model} | _columns(detection))
            missed = [row for row in before[number] if row.id not in ids.values()]
            gone += [row.id for row in missed if not row.decided]
            count = len(ids) + sum(row.decided for row in missed)
            summaries.append({"report": number, "detection_count": count, "last_index": last, "model": found.model})
        execute_where_in(connection, detections.delete(), detections.c.id, gone)
        upsert(connection, detections, rows)
        upsert(connection, inspections, summaries)
        return list(latest.values())


def _columns(detection: Detection) -> dict[str, object]:
    return {
        "damage_class": detection.damage_class,
        "confidence": detection.confidence,
        "box_xyxy": [*detection.box_xyxy],
    }


def _inherit_ids(found: DamageDetected, before: list[Record]) -> dict[int, int]:
    """For each new detection that covers an old one, the old one's id."""
    ids: dict[int, int] = {}
    if before and found.detections:
        overlap = boxes.iou(
            np.array([d.box_xyxy for d in found.detections]), np.array([row.box_xyxy for row in before])
        )
        while overlap.max() >= SAME_BOX_IOU:
            new, old = divmod(int(overlap.argmax()), len(before))
            ids[new] = before[old].id
            overlap[new] = overlap[:, old] = 0
    return ids
