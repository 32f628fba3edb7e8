"""Lets an operator draw, change and delete the boxes on a report's photo."""

import hashlib
from collections import Counter
from typing import Annotated

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field, FiniteFloat
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_console.review.corrected import CorrectedBox, corrected_boxes
from roadtriage_console.review.sending import QUEUED, Decided, Sender
from roadtriage_contracts.sighting_ids import index_of
from roadtriage_contracts.status import REPORT_FACTS
from roadtriage_contracts.versions import version_of
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.damage import Asset, Damage
from roadtriage_core.database import Record
from roadtriage_core.web import ContextDep, Problem, Reader

MAX_BOXES = 600
MIN_SIDE_PX = 1
ROUNDING_PX = 0.1

router = APIRouter(prefix="/api/v1/labels", tags=["labels"])


class Box(BaseModel, extra="forbid"):
    id: int | None = Field(None, description="As it was read. Leave it out for a new box.")
    damage_class: Damage
    box_xyxy: Annotated[list[FiniteFloat], Field(min_length=4, max_length=4)] = Field(
        description="In pixels of the upright, full-size photo."
    )


class Labels(BaseModel, extra="forbid"):
    boxes: list[Box] = Field(max_length=MAX_BOXES)
    fully_labelled: bool = Field(False, description="The photo shows no other damage.")
    version: str | None = Field(None, description="As it was read. If the boxes have changed since, the answer is 409.")


class StoredLabels(Labels):
    corrected: bool = Field(description="Whether they are a person's, in place of the detector's.")


@router.get("/{report_id:path}")
def read_labels(context: ContextDep, _: Reader, report_id: str) -> StoredLabels:
    """The photo's boxes, without those of dismissed defects."""
    with context.database.read() as connection:
        facts = _examined_photo(connection, report_id)
        return _labels(facts, corrected_boxes(connection, [facts.number])[facts.number])


@router.put("/{report_id:path}", responses=QUEUED)
def set_labels(sender: Sender, report_id: str, given: Labels) -> Decided:
    """These boxes replace the photo's. Each is a sighting like a detection, and no later model changes them."""
    with sender.context.database.read() as connection:
        facts = _examined_photo(connection, report_id)
        before = corrected_boxes(connection, [facts.number])[facts.number]
    if given.version not in (None, _labels(facts, before).version):
        raise Problem(409, "The boxes of this photo have changed since they were loaded.", "version")
    shown = {index_of(box.stored.id): box for box in before if not box.dismissed}
    for box_id, times in Counter(box.id for box in given.boxes if box.id is not None).items():
        if box_id not in shown or times > 1:
            raise Problem(422, f"The photo has no box {box_id}, or it is given twice.", "boxes")
    boxes = [_box(facts, box, None if box.id is None else shown[box.id]) for box in given.boxes]
    # A dismissed box stays, so that later photos of the same false alarm are known for it.
    boxes += [_unchanged(box) for box in before if box.dismissed]
    label = {"report_id": facts.id, "photo_key": facts.photo_key, "boxes": boxes, "complete": given.fully_labelled}
    return sender.decide({facts.id: None if given.version is None else facts.version}, label=label)


@router.delete("/{report_id:path}", responses=QUEUED)
def remove_labels(sender: Sender, report_id: str) -> Decided:
    """The detector's boxes count again."""
    with sender.context.database.read() as connection:
        facts = _examined_photo(connection, report_id)
    if not facts.corrected:
        raise Problem(409, "Nobody has corrected the boxes of this photo.", "report_id")
    return sender.decide({}, unlabel={"report_id": facts.id})


def _examined_photo(connection: Connection, report_id: str) -> Record:
    facts = connection.execute(
        REPORT_FACTS.add_columns(version_of(reports.c.id)).where(reports.c.id == report_id)
    ).first()
    if facts is None or facts.photo_key is None:
        raise Problem(404, "There is no such report, or it has no photo.", "report_id")
    if not facts.settled:
        raise Problem(409, "The photo is still being examined. Try again in a moment.", "report_id")
    return facts


def _labels(facts: Record, boxes: list[CorrectedBox]) -> StoredLabels:
    shown = [
        Box(id=index_of(box.stored.id), damage_class=box.damage_class, box_xyxy=_pixels(facts, box))
        for box in boxes
        if not box.dismissed
    ]
    version = hashlib.sha256(repr((shown, facts.labelled_at)).encode()).hexdigest()[:16]
    return StoredLabels(boxes=shown, fully_labelled=facts.fully_labelled, corrected=facts.corrected, version=version)


def _pixels(facts: Record, box: CorrectedBox) -> list[float]:
    sides = (facts.width_px, facts.height_px) * 2
    return [round(share * side, 1) for share, side in zip(box.stored.box_xyxy, sides, strict=True)]


def _box(facts: Record, given: Box, before: CorrectedBox | None) -> DecisionMade.Label.Box:
    reclassified = before is not None and given.damage_class != before.damage_class
    if before and not reclassified and np.allclose(given.box_xyxy, _pixels(facts, before), rtol=0, atol=ROUNDING_PX):
        return _unchanged(before)
    if given.damage_class not in (classes := Asset(facts.asset).classes):
        raise Problem(422, f"A box in a {facts.asset} photo is one of {', '.join(classes)}.", "boxes")
    pixels, sides = np.array(given.box_xyxy), (facts.width_px, facts.height_px) * 2
    if (pixels < 0).any() or (pixels > sides).any() or (pixels[2:] - pixels[:2] < MIN_SIDE_PX).any():
        detail = f"A box is left, top, right and bottom in pixels, within the photo's {sides[0]} by {sides[1]}."
        raise Problem(422, detail, "boxes")
    detection = {"damage_class": given.damage_class, "confidence": 1.0, "box_xyxy": (pixels / sides).round(6).tolist()}
    return DecisionMade.Label.Box(index=given.id, detection=detection, drawn=True, reclassified=reclassified)


def _unchanged(box: CorrectedBox) -> DecisionMade.Label.Box:
    row = box.stored
    detection = {"damage_class": row.damage_class, "confidence": row.confidence, "box_xyxy": row.box_xyxy}
    return DecisionMade.Label.Box(index=index_of(row.id), detection=detection, drawn=row.drawn)
