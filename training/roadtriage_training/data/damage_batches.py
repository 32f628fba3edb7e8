"""Random, augmented batches for the detector."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from roadtriage_core import boxes
from roadtriage_core.arrays import Floats, Ints, Pixels
from roadtriage_training.data import augment
from roadtriage_training.data.folders import Data
from roadtriage_training.data.samples import PixelCache
from roadtriage_training.recipe import Recipe

# Shares of the draws that go to pictures without damage labels, which teach what is not damage.
STREET_SHARE = 0.06
NO_ROAD_SHARE = 0.02
MIN_VISIBLE_SHARE = 0.2
MIN_BOX_PX = 3
MAX_LOG_STRETCH = 0.45
GREY = 114
CELL_PX = 16


@dataclass(frozen=True)
class View:
    picture: Pixels
    labels: Floats
    """Rows of class, x1, y1, x2, y2, in pixels."""
    origins: Ints
    """For each pixel, the cell that it came from, counted from 1 through all damage photos; 0 for none of them."""


class DamageBatches:
    def __init__(self, recipe: Recipe, data: Data, seed: int) -> None:
        self._recipe = recipe
        self._rng = np.random.default_rng(seed)
        self._appearance = augment.Appearance(recipe.augmentation, seed)
        self._pixels = PixelCache()
        streets = data.streets
        self._samples = data.damage + streets + data.no_road
        weights = np.array([recipe.source(sample.source).weight for sample in data.damage])
        self._weights = np.concatenate(
            [
                weights / weights.sum(),
                np.full(len(streets), STREET_SHARE / max(1, len(streets))),
                np.full(len(data.no_road), NO_ROAD_SHARE / max(1, len(data.no_road))),
            ]
        )
        self._labelled = np.array([recipe.labelled(sample.source) for sample in self._samples])
        self._unboxed = np.array([sample.unboxed_damage for sample in self._samples])
        self._labelled[self._unboxed] = False
        self._stretch = 0.0
        self.epoch_size = len(data.damage)

    def next(self, *, finishing: bool) -> dict[str, torch.Tensor]:
        recipe = self._recipe
        self._stretch = 0.0 if finishing else recipe.augmentation.stretch
        side_px = recipe.window_px(finishing=finishing)
        firsts = [self._draw(self._weights) for _ in range(recipe.batch_size)]
        views = [self._picture(first, side_px, finishing) for first in firsts]
        labels = [view.labels for view in views]
        quarters = slice(CELL_PX // 4, None, CELL_PX // 2)
        rows = np.concatenate(labels).astype(np.float32)
        low, high = rows[:, 1:3] / side_px, rows[:, 3:] / side_px
        return {
            "image": torch.from_numpy(np.stack([view.picture for view in views])),
            "origins": torch.from_numpy(np.stack([view.origins[quarters, quarters] for view in views])),
            "batch_idx": torch.from_numpy(np.repeat(np.arange(len(labels)), [len(each) for each in labels])).float(),
            "cls": torch.from_numpy(rows[:, 0]),
            "bboxes": torch.from_numpy(np.hstack([(low + high) / 2, high - low])),
            "labelled": torch.from_numpy(self._labelled[firsts]).float(),
            "damaged": torch.from_numpy(self._unboxed[firsts] | [len(each) > 0 for each in labels]).float(),
        }

    def _draw(self, weights: Floats) -> int:
        return int(self._rng.choice(len(weights), p=weights / weights.sum()))

    def _picture(self, first: int, side_px: int, finishing: bool) -> View:
        rng, chances = self._rng, self._recipe.augmentation
        if self._unboxed[first]:  # Its damage may be anywhere, so nearly all of it must show.
            return self._view(first, (side_px, side_px), (side_px / self._recipe.side_px,) * 2)
        if finishing:
            return self._view(first, (side_px, side_px), (0.9, 1.2))
        # Photos share a picture only if they label the same classes, since the loss ignores classes by picture.
        partners = self._weights * (self._labelled == self._labelled[first]).all(axis=1)
        if rng.random() < chances.mosaic:
            return self._mosaic([first] + [self._draw(partners) for _ in range(3)], side_px)
        view = self._view(first, (side_px, side_px), (0.7, 1.35))
        mask = augment.mixing_mask(rng, chances, side_px)
        if mask is None:
            return view
        return mix(view, self._view(self._draw(partners), (side_px, side_px), (0.7, 1.35)), mask)

    def _mosaic(self, indices: list[int], side_px: int) -> View:
        x, y = (int(cut) for cut in self._rng.integers(side_px // 3, 2 * side_px // 3, 2))
        cells = [(0, 0, x, y), (x, 0, side_px, y), (0, y, x, side_px), (x, y, side_px, side_px)]
        picture, origins = np.empty((side_px, side_px, 3), np.uint8), np.empty((side_px, side_px), np.int32)
        labels = []
        for index, (x1, y1, x2, y2) in zip(indices, cells, strict=True):
            part = self._view(index, (x2 - x1, y2 - y1), (0.5, 1.1))
            picture[y1:y2, x1:x2], origins[y1:y2, x1:x2] = part.picture, part.origins
            labels.append(part.labels + np.array([0, x1, y1, x1, y1]))
        return View(picture, np.concatenate(labels), origins)

    def _view(self, index: int, window_wh: tuple[int, int], zoom: tuple[float, float]) -> View:
        rng, sample = self._rng, self._samples[index]
        turn, swapped = augment.orientation(rng, top_down=self._recipe.source(sample.source).top_down)
        turned = boxes.transform(sample.labels[:, 1:], turn)
        focus_xy = rng.random(2)
        if len(turned) and rng.random() < 0.75:
            focus_xy = turned[rng.integers(len(turned))].reshape(2, 2).mean(axis=0)
        photo_wh = self._recipe.side_px * np.exp(rng.uniform(*np.log(zoom)) + rng.uniform(-0.12, 0.12, 2))
        if self._stretch and rng.random() < self._stretch:  # As from a higher or a lower camera.
            photo_wh[1] *= np.exp(rng.uniform(-MAX_LOG_STRETCH, MAX_LOG_STRETCH))
        place = augment.placement(rng, photo_wh, window_wh, focus_xy)
        picture = self._appearance(augment.warp(self._pixels(sample), place @ turn, window_wh, fill=GREY))
        whole = boxes.transform(turned, place)
        shown = whole.clip(0, window_wh * 2)
        keep = boxes.area(shown) >= MIN_VISIBLE_SHARE * boxes.area(whole)
        keep &= (shown[:, 2:] - shown[:, :2]).min(axis=1) >= MIN_BOX_PX
        class_ids = sample.labels[:, 0].astype(int)
        if swapped:
            class_ids = augment.classes_after_quarter_turn(self._recipe.classes)[class_ids]
        origins = augment.warp(self._cells(index), place @ turn, window_wh, fill=0, exact=True)
        return View(picture, np.column_stack([class_ids, shown])[keep], origins)

    def _cells(self, index: int) -> Ints:
        side = self._recipe.side_px // CELL_PX
        numbers = np.arange(side**2, dtype=np.int32).reshape(side, side) + 1 + index * side**2
        return numbers * (index < self.epoch_size)


def mix(under: View, over: View, mask: Floats) -> View:
    """Blends two labelled pictures, and drops the boxes that the other picture hides."""

    def visible(labels: Floats, shown: Floats) -> Floats:
        shares = [shown[y1:y2, x1:x2].mean() for x1, y1, x2, y2 in labels[:, 1:].astype(int)]
        return labels[np.array(shares) >= 0.35]

    return View(
        cv2.blendLinear(under.picture, over.picture, 1 - mask, mask),
        np.concatenate([visible(under.labels, 1 - mask), visible(over.labels, mask)]),
        np.where(mask > 0.5, over.origins, under.origins),
    )
