"""Figures for the road segmenter: its masks, and the road check that rests on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from roadtriage_core.arrays import Bools, Pixels
from roadtriage_core.inference import Model
from roadtriage_core.inference.vision import MIN_ROAD_FRACTION, find_road
from roadtriage_training.data.folders import Data
from roadtriage_training.data.samples import NOT_ROAD, ROAD, Sample
from roadtriage_training.evaluation.blur import blur_table
from roadtriage_training.evaluation.report import ALL, WORST_PHOTOS, Report, by_source

TINT_RGB = (255, 110, 0)


@dataclass(frozen=True)
class _Result:
    sample: Sample
    road: Bools

    @property
    def passed(self) -> bool:
        return bool(self.road.mean() >= MIN_ROAD_FRACTION)

    def stretched(self, over: Pixels) -> Bools:
        return cv2.resize(self.road.astype(np.uint8), over.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0

    def draw(self) -> Pixels:
        rgb = self.sample.read().rgb
        return np.where(self.stretched(rgb)[..., None], rgb // 2 + np.array(TINT_RGB, np.uint8) // 2, rgb)


def evaluate_road(model: Model, data: Data) -> Report:
    masked, damaged, no_road = (
        [_Result(sample, find_road(model, sample.read().rgb)[0]) for sample in samples]
        for samples in (data.road, data.damage, data.no_road)
    )
    roads = masked + damaged
    tables = {
        "Road masks": by_source(masked, lambda group: {"IoU": _iou(group)}),
        "Road photos": by_source(roads, lambda group: {"passed": _passed(group) / len(group)}),
        "Pictures with no road": by_source(no_road, lambda group: {"flagged": 1 - _passed(group) / len(group)}),
    }
    counts = np.array([[_passed(group), len(group) - _passed(group)] for group in (roads, no_road)])
    report = Report((["road", "no road"], counts), {title: table for title, table in tables.items() if table})
    for table in report.tables.values():
        report.headline |= {name: value for name, value in table[ALL].items() if name != "photos"}
    if data.model_labels:
        report.tables["People and vehicles"] = blur_table(model, data, data.model_labels)
        report.headline["blurred"] = report.tables["People and vehicles"][ALL]["blurred"]
    faults = [(result, "a road, but flagged") for result in roads if not result.passed]
    faults += [(result, "no road, but passed") for result in no_road if result.passed]
    faults += [(result, f"IoU {_iou([result]):.2f}") for result in sorted(masked, key=lambda each: _iou([each]))]
    report.worst = [(f"{result.sample.path.name}: {fault}", result.draw) for result, fault in faults[:WORST_PHOTOS]]
    return report


def _passed(results: Sequence[_Result]) -> int:
    return sum(result.passed for result in results)


def _iou(results: Sequence[_Result]) -> float:
    """Over all the known pixels of these photos together."""
    shared = either = 0
    for result in results:
        mask = result.sample.mask
        road = result.stretched(mask)
        shared += int((road & (mask == ROAD)).sum())
        either += int((mask == ROAD).sum() + (road & (mask == NOT_ROAD)).sum())
    return shared / either if either else 1.0
