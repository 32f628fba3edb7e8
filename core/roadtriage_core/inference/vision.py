"""What goes into the models and what comes out. Training, evaluation and serving all use these functions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from roadtriage_core.arrays import Bools, Floats, Ints, Pixels
from roadtriage_core.damage import ROAD_CLASSES
from roadtriage_core.imaging import boxes
from roadtriage_core.imaging.images import resize
from roadtriage_core.inference import Model

DEFAULT_MIN_CONFIDENCE = 0.3
"""One threshold serves every class: export shifts each class's scores so that its best threshold falls here."""
SUPPRESSION_IOU = 0.5
NESTED_SHARE = 0.8
SECOND_BOX_FACTOR = 0.1
MAX_CANDIDATES = 600
MAX_DETECTIONS = 100
MIN_ROAD_FRACTION = 0.03
"""A photo with less road than this fails the road check."""
PERSON_LOGIT, PERSON_ON_ROAD_LOGIT, MAYBE_ROAD_LOGIT = -2.5, -0.5, -2.3
ROAD_BOX_MARGIN = 0.04
MIN_ROAD_BOX_SIDE = 0.4
WHOLE_XYXY = (0.0, 0.0, 1.0, 1.0)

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


def find_road(model: Model, rgb: Pixels) -> tuple[Bools, str]:
    """The road's mask, at the model's size, and the model's version."""
    outputs, version = model.infer(model_input(rgb, model.side_px))
    return outputs[0] > 0, version


def find_road_and_people(model: Model, rgb: Pixels, *, needs_road: bool = True) -> tuple[Bools, Bools, str]:
    """The road's mask, the mask of what must be blurred, and the model's version.

    A picture without a road can be a face, a number plate or a letter, which a model of streets does not know. So of
    that, only what might be road stays sharp. With a model that does not look for people, only the road ever does.
    """
    (road_logits, *people), version = model.infer(model_input(rgb, model.side_px))
    road = road_logits > 0
    private = people[0] > np.where(road, PERSON_ON_ROAD_LOGIT, PERSON_LOGIT) if people else ~road
    if needs_road and road.mean() < MIN_ROAD_FRACTION:
        private |= road_logits < MAYBE_ROAD_LOGIT
    return road, private, version


def road_box(road: Bools) -> tuple[float, ...]:
    """The part of a photo that the detector looks at, as x1, y1, x2, y2 in shares of its sides.

    A street view spends half of its pixels on sky and houses, and thin cracks need them. A photo that fails the road
    check is looked at whole: should a person overrule the check, all of its damage must be there.
    """
    if road.mean() < MIN_ROAD_FRACTION:
        return WHOLE_XYXY
    (x1, x2), (y1, y2) = (_road_span(np.asarray(road.any(axis=axis))) for axis in (0, 1))
    return x1, y1, x2, y2


def _road_span(has_road: Bools) -> tuple[float, float]:
    lines = np.flatnonzero(has_road)
    low = max(0.0, lines[0] / len(has_road) - ROAD_BOX_MARGIN)
    high = min(1.0, (lines[-1] + 1) / len(has_road) + ROAD_BOX_MARGIN)
    side = max(high - low, MIN_ROAD_BOX_SIDE)
    start = np.clip((low + high - side) / 2, 0, 1 - side)
    return round(float(start), 4), round(float(start + side), 4)


def crop(rgb: Pixels, box_xyxy: Sequence[float]) -> tuple[Pixels, Floats]:
    """The whole pixels that a box touches, and the matrix from shares of that part to shares of the photo."""
    size_wh = np.array(rgb.shape[1::-1])
    (x1, y1), (x2, y2) = np.floor(box_xyxy[:2] * size_wh).astype(int), np.ceil(box_xyxy[2:] * size_wh).astype(int)
    to_pixels = np.array([[x2 - x1, 0, x1], [0, y2 - y1, y1], [0, 0, 1]])
    return rgb[y1:y2, x1:x2], to_pixels / np.append(size_wh, 1)[:, None]


def find_damage(
    model: Model, rgb: Pixels, min_confidence: float, within_xyxy: Sequence[float] = WHOLE_XYXY
) -> tuple[Detections, str]:
    """The damage in one part of a photo, in shares of the whole, and the model's version."""
    part, to_photo = crop(rgb, within_xyxy)
    outputs, version = model.infer(np.ascontiguousarray(model_input(part, model.side_px)))
    found = decode_boxes(outputs[0], min_confidence)
    return replace(found, boxes_xyxy=boxes.transform(found.boxes_xyxy, to_photo).clip(0, 1)), version


def decode_boxes(output: Floats, min_confidence: float) -> Detections:
    """Reads a detector's output: for each anchor a column of x1, y1, x2, y2 and a score for each class.

    The most confident box stands for all of its family that overlap it, so that one crack is not two detections.
    A box that is nested with a sure one of its family, or that gives its place another class, is a second opinion on
    the same damage. It keeps a tenth of its confidence, which is too little to make a defect.
    """
    scores = output[4:].max(axis=0)
    anchors = np.flatnonzero(scores >= min_confidence)
    anchors = anchors[np.argsort(-scores[anchors], kind="stable")][:MAX_CANDIDATES]
    boxes_xyxy = output[:4, anchors].T.astype(np.float64).clip(0, 1)
    confidences, class_ids = scores[anchors].astype(np.float64), output[4:, anchors].argmax(axis=0)
    families = _FAMILIES[class_ids]
    alive = boxes.area(boxes_xyxy) > 0
    second = np.zeros_like(alive)
    kept: list[int] = []
    while alive.any() and len(kept) < MAX_DETECTIONS:
        best = int(alive.argmax())
        kept.append(best)
        related = families == families[best]
        overlapping = boxes.iou(boxes_xyxy[best, None], boxes_xyxy)[0] > SUPPRESSION_IOU
        alive &= ~(related & overlapping)
        alive[best] = False
        if confidences[best] >= DEFAULT_MIN_CONFIDENCE and not second[best]:
            nested = boxes.containment(boxes_xyxy[best, None], boxes_xyxy)[0] > NESTED_SHARE
            second |= alive & (overlapping | related & nested)
    confidences[second] *= SECOND_BOX_FACTOR
    kept = sorted((box for box in kept if confidences[box] >= min_confidence), key=lambda box: -confidences[box])
    return Detections(boxes_xyxy[kept], confidences[kept], class_ids[kept])
