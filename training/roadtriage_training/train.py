"""The training loop, for every task."""

import logging
import time
from pathlib import Path

import torch

from roadtriage_core.errors import UserError
from roadtriage_core.inference import shipped_repository
from roadtriage_training import checkpoints, teacher
from roadtriage_training.data.damage_batches import DamageBatches
from roadtriage_training.data.folders import Data, load_data
from roadtriage_training.data.road_batches import RoadBatches
from roadtriage_training.export.onnx_file import read_weights
from roadtriage_training.networks.architectures import Network, build
from roadtriage_training.networks.backbone import avoid_slow_cpu_kernels
from roadtriage_training.recipe import SHIPPED, Recipe
from roadtriage_training.repository import newest_model

WARM_UP_STEPS = 100
SAVE_EVERY_S = 60

log = logging.getLogger(__name__)


def train(recipe: Recipe, data_folder: Path, run: Path) -> None:
    """Trains until the recipe's limit. If `run` holds a checkpoint of the same recipe, it goes on from there."""
    torch.manual_seed(recipe.seed)
    data, _ = load_data(recipe, data_folder)
    if not (data.road if recipe.task == "segmenter" else data.damage):
        kind = "road" if recipe.task == "segmenter" else "damage"
        raise UserError(f"No photo is left to train on in the recipe's `{kind}` folders.")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    bf16 = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    saved = checkpoints.load(run) if (run / checkpoints.FILE_NAME).exists() else None
    if saved and _without_limit(Recipe.model_validate(saved["recipe"])) != _without_limit(recipe):
        raise UserError(f"{run} holds a run of another recipe; give a new folder as --out.")
    network = build(recipe) if saved else _first_network(recipe, data)
    if device.type == "cpu" and bf16:
        for backbone in _pretrained_backbones(network, recipe):
            avoid_slow_cpu_kernels(backbone)
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for module in network.modules():
        if recipe.frozen_norms and isinstance(module, torch.nn.BatchNorm2d):
            module.eval()
    optimiser = _optimiser(network, recipe)
    average = {name: value.clone() for name, value in network.state_dict().items()}
    step, seconds = 0, 0.0
    if saved:
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        average = {name: value.to(device) for name, value in saved["average"].items()}
        step, seconds = saved["step"], saved["seconds"]
    lesson = None
    if recipe.teacher:
        pupil = teacher.backbone_of(network)
        lesson = teacher.Lesson(pupil, teacher.describe(recipe, data.damage, run, device, bf16=bf16))
    batches = (RoadBatches if recipe.task == "segmenter" else DamageBatches)(recipe, data, recipe.seed + step)

    def epochs() -> float:
        return step * recipe.batch_size / batches.epoch_size

    def progress() -> float:
        return seconds / 60 / recipe.minutes if recipe.minutes else epochs() / (recipe.epochs or 1)

    clock = time.process_time if recipe.clock == "cpu" else time.monotonic
    losses, saved_at = [], seconds
    while progress() < 1:
        started = clock()
        for group in optimiser.param_groups:
            group["lr"] = group["peak_lr"] * min(1, (step + 1) / WARM_UP_STEPS) * (1 - 0.98 * progress())
        batch = batches.next(finishing=progress() >= 1 - recipe.finish_share)
        batch = {name: value.to(device) for name, value in batch.items()}
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            output = network(batch["image"])
        loss = network.loss(output, batch) + (lesson.loss(batch["origins"]) if lesson else 0)
        if not loss.isfinite():
            raise UserError(f"Training diverged at step {step}; start again with a lower `learning_rate`.")
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10.0)
        optimiser.step()
        step += 1
        for name, value in network.state_dict().items():
            if value.is_floating_point():
                average[name].lerp_(value, max(1 / recipe.average_steps, 9 / (9 + step)))
        losses.append(loss.item())
        seconds += clock() - started
        if seconds - saved_at >= SAVE_EVERY_S or progress() >= 1:
            state = {"network": network.state_dict(), "average": average, "optimiser": optimiser.state_dict()}
            checkpoints.save(run, state | {"recipe": recipe.model_dump(mode="json"), "step": step, "seconds": seconds})
            rate, mean_loss = len(losses) * recipe.batch_size / (seconds - saved_at), sum(losses) / len(losses)
            log.info(
                "%3.0f%%  epoch %.1f  loss %.3f  %.1f photos/s", min(100, 100 * progress()), epochs(), mean_loss, rate
            )
            losses, saved_at = [], seconds


def _first_network(recipe: Recipe, data: Data) -> Network:
    if not recipe.start_from:
        return build(recipe, data.damage + data.road)
    network = build(recipe)
    shipped = recipe.start_from == SHIPPED
    path = newest_model(shipped_repository(), recipe.model_name) if shipped else Path(recipe.start_from)
    weights = checkpoints.load(path)["average"] if path.is_dir() else read_weights(path)
    shapes = {name: value.shape for name, value in network.state_dict().items()}
    needed = {name for name, parameter in network.named_parameters() if parameter.requires_grad}
    if needed - weights.keys() or any(shapes.get(name) != value.shape for name, value in weights.items()):
        raise UserError(f"Cannot start from {path}: it is no run, FP32 or FP16 export of the recipe's architecture.")
    network.load_state_dict(weights, strict=False)
    return network


def _pretrained_backbones(network: torch.nn.Module, recipe: Recipe) -> list[torch.nn.Module]:
    return [module for module in network.modules() if recipe.pretrained and hasattr(module, "pretrained_cfg")]


def _without_limit(recipe: Recipe) -> Recipe:
    return recipe.model_copy(update={"minutes": None, "epochs": None})


def _optimiser(network: torch.nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    pretrained = {parameter for module in _pretrained_backbones(network, recipe) for parameter in module.parameters()}
    for parameter in network.parameters():
        peak_lr = recipe.backbone_learning_rate if parameter in pretrained else recipe.learning_rate
        groups.setdefault((peak_lr, recipe.weight_decay if parameter.ndim > 1 else 0.0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": members, "peak_lr": lr, "weight_decay": decay} for (lr, decay), members in groups.items()],
        fused=True,
    )
