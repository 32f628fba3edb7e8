"""What goes into the models and what comes out. Training, evaluation and serving all use these functions."""

from dataclasses import dataclass

import numpy as np

from roadtriage_core import boxes
from roadtriage_core.arrays import Bools, Floats, Ints, Pixels
from roadtriage_core.damage import ROAD_CLASSES
from roadtriage_core.images import resize

DEFAULT_MIN_CONFIDENCE = 0.3
"""One threshold serves every class: export shifts each class's scores so that its best threshold falls here."""
SUPPRESSION_IOU = 0.5
MAX_CANDIDATES = 600
MAX_DETECTIONS = 100

# The bridge detector's one class is number 0, which needs no family of its own.
_FAMILIES = np.unique([name.family for name in ROAD_CLASSES], return_inverse=True)[1]


@dataclass(frozen=True)
class Detections:
    """Boxes in shares of the photo's width and height, the most confident first."""

    boxes_xyxy: Floats
    confidences: Floats
    class_ids: Ints

    def where(self, keep: Bools) -> "Detections":
        return Detections(self.boxes_xyxy[keep], self.confidences[keep], self.class_ids[keep])


def model_input(rgb: Pixels, side_px: int) -> Pixels:
    """Stretches the photo to a square: padding would spend up to half of the model's time on nothing."""
    return resize(rgb, (side_px, side_px))


def decode_road(logits: Floats) -> Bools:
    return logits > 0


def decode_boxes(output: Floats, min_confidence: float) -> Detections:
    """Reads a detector's output: for each anchor a column of x1, y1, x2, y2 and a score for each class.

    The most confident box stands for all of its family that overlap it, so that one crack is not two detections.
    """
    scores = output[4:].max(axis=0)
    anchors = np.flatnonzero(scores >= min_confidence)
    anchors = anchors[np.argsort(-scores[anchors], kind="stable")][:MAX_CANDIDATES]
    boxes_xyxy = output[:4, anchors].T.astype(np.float64).clip(0, 1)
    confidences, class_ids = scores[anchors].astype(np.float64), output[4:, anchors].argmax(axis=0)
    families = _FAMILIES[class_ids]
    alive = boxes.area(boxes_xyxy) > 0
    kept: list[int] = []
    while alive.any() and len(kept) < MAX_DETECTIONS:
        best = int(alive.argmax())
        kept.append(best)
        alive &= (families != families[best]) | (boxes.iou(boxes_xyxy[best, None], boxes_xyxy)[0] <= SUPPRESSION_IOU)
        alive[best] = False
    return Detections(boxes_xyxy[kept], confidences[kept], class_ids[kept])
