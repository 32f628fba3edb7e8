"""Picks the figures that suit a recipe's task."""

from pathlib import Path

import numpy as np

from roadtriage_core.errors import UserError
from roadtriage_core.openvino_model import OpenVinoModel
from roadtriage_training.data.folders import Data
from roadtriage_training.evaluation.damage import evaluate_boxes, evaluate_tiles
from roadtriage_training.evaluation.report import Report
from roadtriage_training.evaluation.road import evaluate_road
from roadtriage_training.recipe import Recipe


def evaluate(path: Path, recipe: Recipe, validation: Data) -> Report:
    if not (validation.damage or (recipe.task == "segmenter" and validation.road)):
        raise UserError("There is no validation photo to measure with; docs/training.md says how photos are split.")
    model = OpenVinoModel(path)
    rows = len(model.infer(np.zeros((model.side_px, model.side_px, 3), np.uint8))[0])
    if rows != (model.side_px if recipe.task == "segmenter" else 4 + len(recipe.classes)):
        raise UserError(f"{path} is not a {recipe.model_name}, which is what the recipe is for.")
    if recipe.task == "segmenter":
        return evaluate_road(model, validation)
    return (evaluate_tiles if recipe.task == "bridge" else evaluate_boxes)(model, recipe, validation)
