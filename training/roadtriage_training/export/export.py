"""Turns a run into the next version of its model, unless that would be a step back."""

import logging
import tempfile
from dataclasses import replace
from pathlib import Path

import onnx

from roadtriage_core.errors import UserError
from roadtriage_core.inference import shipped_repository, versions
from roadtriage_training import checkpoints
from roadtriage_training.data.folders import load_data
from roadtriage_training.evaluation.evaluate import evaluate
from roadtriage_training.export.calibration import odds_factors
from roadtriage_training.export.onnx_file import halve_weights, scale_odds, to_onnx
from roadtriage_training.export.quantise import quantise
from roadtriage_training.repository import add_version, newest_model

log = logging.getLogger(__name__)


def export(run: Path, data_folder: Path, repository: Path, precision: str, max_drop: float) -> Path:
    """No headline figure may be more than `max_drop` below that of the run in FP32, or of the version now served."""
    recipe, network = checkpoints.trained_network(run)
    training, validation = load_data(recipe, data_folder)
    if recipe.task != "segmenter":
        validation = replace(validation, road=[])  # No headline figure of a detector needs them.
    model = to_onnx(network, recipe)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "model.onnx"

        def measure(name: str, file: Path) -> dict[str, float]:
            figures = evaluate(file, recipe, validation).headline
            log.info("%s: %s", name, "; ".join(f"{figure} {value:.3f}" for figure, value in figures.items()))
            return figures

        onnx.save(model, path)
        if recipe.task != "segmenter":
            scale_odds(model, odds_factors(list(evaluate(path, recipe, validation).guesses.values())))
            onnx.save(model, path)
        figures = measure("The run in FP32", path)
        rivals = {"the run in FP32": figures}
        if precision != "fp32":
            photos = training.damage + training.road + training.no_road
            model = halve_weights(model) if precision == "fp16" else quantise(path, photos, recipe.side_px)
            onnx.save(model, path)
            figures = measure(f"The run in {precision.upper()}", path)
    for place in (repository, shipped_repository()):
        if versions(place, recipe.model_name):
            served = newest_model(place, recipe.model_name)
            rivals[str(served)] = measure(str(served), served)
            break
    for rival, theirs in rivals.items():
        for name, value in figures.items():
            if theirs[name] - value > max_drop:
                raise UserError(
                    f"Nothing was exported: {name} is {value:.3f}, against {theirs[name]:.3f} for {rival}. "
                    f"--max-drop allows a fall of {max_drop:g}."
                )
    return add_version(repository, recipe.model_name, model)
