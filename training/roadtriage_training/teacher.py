"""Distillation: the backbone learns to describe each patch of a photo as a large vision transformer does.

A few thousand boxes are soon learnt by heart. A description of every patch is a far larger task, which keeps the
backbone's features general. The teacher sees each photo once, and its descriptions follow the photo's augmentation.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from torch import nn
from torch.nn import functional

from roadtriage_core.errors import UserError
from roadtriage_core.vision import model_input
from roadtriage_training.data.damage_batches import CELL_PX
from roadtriage_training.data.samples import Sample
from roadtriage_training.networks.backbone import Backbone
from roadtriage_training.networks.layers import double, unit_range
from roadtriage_training.recipe import Recipe

FILE_NAME = "teacher.npy"
COMPONENTS = 64
PHOTOS_FOR_COMPONENTS = 200
# A patch inside a labelled box counts for this many others.
DAMAGE_WEIGHT = 4.0
LOSS_GAIN = 16.0
STEPS_REMEMBERED = 30
RIDGE = 1e-3

log = logging.getLogger(__name__)


class Lesson:
    """The loss: how much of the teacher's descriptions a linear map of the backbone's features fails to give.

    The map is solved from the last steps, so it has no weights to learn, save or export.
    """

    def __init__(self, backbone: Backbone, descriptions: np.ndarray) -> None:
        self._descriptions = descriptions
        self._features: list[torch.Tensor] = []
        self._moments = torch.zeros(())
        backbone.register_forward_hook(self._keep)

    def _keep(self, _backbone: nn.Module, _image: Any, features: list[torch.Tensor]) -> None:
        self._features = features[-2:]

    def loss(self, origins: torch.Tensor) -> torch.Tensor:
        """For the batch that the network saw last. `origins` has four rows of `descriptions` for each cell."""
        f16, f32 = self._features
        given = torch.cat([f16, double(f32), torch.ones_like(f16[:, :1])], dim=1).float()
        rows = torch.from_numpy(self._descriptions[origins.cpu().numpy()]).to(given).permute(0, 3, 1, 2)
        given, rows = (each.permute(0, 2, 3, 1).flatten(0, 2) for each in (given, functional.avg_pool2d(rows, 2)))
        weights, wanted, width = rows[:, :1], rows[:, 1:], given.shape[1]
        with torch.no_grad():
            latest = (given * weights).T @ torch.cat([given, wanted], dim=1)
            self._moments = self._moments * (1 - 1 / STEPS_REMEMBERED) + latest
            gram, cross = self._moments[:, :width], self._moments[:, width:]
            mapping = torch.linalg.solve(gram + torch.diag(RIDGE * gram.diagonal() + RIDGE), cross)
        errors = (given @ mapping - wanted).square().mean(dim=1, keepdim=True)
        loss: torch.Tensor = LOSS_GAIN * (errors * weights).sum() / weights.sum().clamp(min=1)
        return loss


def backbone_of(network: nn.Module) -> Backbone:
    backbone = getattr(network, "backbone", None)
    if not isinstance(backbone, Backbone):
        raise UserError("A `teacher` needs a timm backbone as the recipe's `architecture`.")
    return backbone


def describe(recipe: Recipe, photos: Sequence[Sample], run: Path, device: torch.device, *, bf16: bool) -> np.ndarray:
    """A weight and a description for each cell of each photo in reading order, after one row of zeros for no photo."""
    cells = recipe.side_px // CELL_PX
    path, shape = run / FILE_NAME, (1 + len(photos) * cells**2, 1 + COMPONENTS)
    if not path.exists() or np.load(path, mmap_mode="r").shape != shape:
        log.info("%s describes %d photos", recipe.teacher, len(photos))
        teacher = _Teacher(str(recipe.teacher), cells, device, bf16=bf16)
        chosen = np.random.default_rng(recipe.seed).permutation(len(photos))[:PHOTOS_FOR_COMPONENTS]
        seen = {index: teacher(photos[index]) for index in chosen.tolist()}
        mean, axes = _components(torch.cat(list(seen.values())))
        run.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        table = np.lib.format.open_memmap(partial, "w+", np.float16, shape)
        for index, photo_rows in enumerate(table[1:].reshape(len(photos), cells**2, -1)):
            rows = seen.pop(index) if index in seen else teacher(photos[index])
            photo_rows[:] = torch.cat([rows[:, :1], (rows[:, 1:] - mean) @ axes], dim=1).numpy()
        table.flush()
        partial.replace(path)
    descriptions: np.ndarray = np.load(path, mmap_mode="r")
    return descriptions


class _Teacher:
    def __init__(self, name: str, cells: int, device: torch.device, *, bf16: bool) -> None:
        self._cells, self._device, self._bf16 = cells, device, bf16
        try:
            self._model: Any = timm.create_model(name, pretrained=True, dynamic_img_size=True).to(device).eval()
        except (OSError, RuntimeError, TypeError) as error:
            raise UserError(f"Cannot fetch `{name}` as a timm vision transformer: {error}") from error

    @torch.no_grad()
    def __call__(self, photo: Sample) -> torch.Tensor:
        """For each cell a row: its weight, then all that the teacher says of it."""
        model, config = self._model, self._model.pretrained_cfg
        rgb = model_input(photo.read().rgb, self._cells * model.patch_embed.patch_size[0])
        mean, spread = (torch.tensor(config[name]).view(3, 1, 1) for name in ("mean", "std"))
        image = (unit_range(torch.tensor(rgb[None])) - mean) / spread
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._bf16):
            patches = model.forward_features(image.to(self._device))[0, model.num_prefix_tokens :]
        weights = torch.ones(self._cells, self._cells)
        for x1, y1, x2, y2 in photo.labels[:, 1:] * self._cells:
            weights[int(y1) : int(np.ceil(y2)), int(x1) : int(np.ceil(x2))] = DAMAGE_WEIGHT
        return torch.cat([weights.view(-1, 1), patches.float().cpu()], dim=1)


def _components(rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean and the main axes. They are half whitened, or sky and cars would outweigh all of a road's surface."""
    weights, patches = rows[:, 0], rows[:, 1:]
    variances, axes = torch.linalg.eigh(patches.T.cov(aweights=weights))
    spreads = variances[-COMPONENTS:].sqrt()
    return weights @ patches / weights.sum(), axes[:, -COMPONENTS:] / (spreads * spreads.mean()).sqrt()
