"""Figures for the blur as it is served, on the photos that have model labels of people and vehicles."""

from collections.abc import Sequence
from dataclasses import dataclass

from roadtriage_core.arrays import Bools, Floats
from roadtriage_core.imaging.blur import with_margin
from roadtriage_core.inference import Model
from roadtriage_core.inference.vision import crop, find_road_and_people
from roadtriage_training.data.folders import Data
from roadtriage_training.data.model_labels import ModelLabels
from roadtriage_training.data.road_targets import sure_people
from roadtriage_training.data.samples import Sample
from roadtriage_training.evaluation.report import Table, by_source

MIN_SIDE_SHARE = 0.03  # Neither a face nor a plate can be read in a box with no side longer than this.
BLURRED_FROM, SHARP_BELOW = 0.8, 0.25  # Of a box.


@dataclass(frozen=True)
class _Result:
    sample: Sample
    people_blurred: list[float]
    damage_blurred: list[float]


def blur_table(model: Model, data: Data, labels: ModelLabels) -> Table:
    results = []
    for sample in (it for it in data.damage + data.road if labels.people_path(it).is_file()):
        _, private, _ = find_road_and_people(model, sample.read().rgb)
        people = sure_people(labels.people(sample))
        people = people[(people[:, 2:] - people[:, :2]).max(axis=1) >= MIN_SIDE_SHARE]
        blur = with_margin(private)
        results.append(_Result(sample, _shares(blur, people), _shares(blur, sample.labels[:, 1:])))
    return by_source(results, _figures)


def _shares(mask: Bools, boxes_xyxy: Floats) -> list[float]:
    return [float(crop(mask, box)[0].mean()) for box in boxes_xyxy.tolist()]


def _figures(results: Sequence[_Result]) -> dict[str, float]:
    people = [share >= BLURRED_FROM for result in results for share in result.people_blurred]
    damage = [share < SHARP_BELOW for result in results for share in result.damage_blurred]
    return {
        "people and vehicles": len(people),
        "blurred": sum(people) / max(1, len(people)),
        "boxes of damage": len(damage),
        "sharp": sum(damage) / max(1, len(damage)),
    }
