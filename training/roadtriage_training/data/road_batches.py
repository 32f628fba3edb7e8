"""Random, augmented batches for the road segmenter.

Street masks alone teach it that the lower part of any picture is road. So it also sees pictures with no road, damage
photos whose boxes count as road, and roads drawn across vegetation as a drone sees them from high up.
"""

import cv2
import numpy as np
import torch

from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.images import resize
from roadtriage_core.vision import model_input
from roadtriage_training.data import augment
from roadtriage_training.data.folders import Data
from roadtriage_training.data.samples import NOT_ROAD, ROAD, UNKNOWN, PixelCache, Sample
from roadtriage_training.recipe import Recipe

PATCH_PX = 64


class RoadBatches:
    def __init__(self, recipe: Recipe, data: Data, seed: int) -> None:
        self._recipe, self._data = recipe, data
        self._rng = np.random.default_rng(seed)
        self._appearance = augment.Appearance(recipe.augmentation, seed)
        self._pixels = PixelCache()
        self._from_above = [s for s in data.damage if recipe.source(s.source).top_down and len(s.labels)]
        self._greenery = [patch for sample in data.damage for patch in _green_patches(self._pixels(sample))]
        rest = 1 - recipe.street_share
        kinds = [
            (self._street, recipe.street_share, data.road),
            (self._damage, rest * 27 / 58, data.damage),
            (self._no_road, rest * 26 / 58, data.no_road),
            (self._aerial, rest * 5 / 58, self._from_above and self._greenery),
        ]
        self._kinds = [(draw, share) for draw, share, available in kinds if available]
        self.epoch_size = len(data.road) + len(data.damage) + len(data.no_road)
        self._finishing = False

    def next(self, *, finishing: bool) -> dict[str, torch.Tensor]:
        """Before `finishing`, pictures are of the recipe's `crop_px`. Then streets show nearly whole, as in serving."""
        self._finishing = finishing
        shares = np.array([share for _, share in self._kinds])
        chosen = self._rng.choice(len(shares), self._recipe.batch_size, p=shares / shares.sum())
        pictures, masks = zip(*(self._kinds[kind][0]() for kind in chosen), strict=True)
        return {
            "image": torch.from_numpy(np.stack([self._appearance(picture) for picture in pictures])),
            "mask": torch.from_numpy(np.stack(masks)),
        }

    def _pick(self, samples: list[Sample]) -> Sample:
        weights = np.array([self._recipe.source(sample.source).weight for sample in samples])
        return samples[self._rng.choice(len(samples), p=weights / weights.sum())]

    def _street(self) -> tuple[Pixels, Pixels]:
        sample = self._pick(self._data.road)
        return self._view(sample, sample.mask, max_zoom=1.15 if self._finishing else 1.6, any_way_up=False)

    def _damage(self) -> tuple[Pixels, Pixels]:
        sample = self._pick(self._data.damage)
        mask = np.full((128, 128), UNKNOWN, np.uint8)
        for x1, y1, x2, y2 in (sample.labels[:, 1:] * 128).round().astype(int):
            mask[max(0, y1 - 4) : y2 + 4, max(0, x1 - 4) : x2 + 4] = ROAD
        top_down = self._recipe.source(sample.source).top_down
        if len(sample.labels) and self._rng.random() < 0.4:  # A close-up of one box.
            focus_xy = sample.labels[self._rng.integers(len(sample.labels)), 1:].reshape(2, 2).mean(axis=0)
            return self._view(sample, mask, max_zoom=4, any_way_up=top_down, focus_xy=focus_xy)
        return self._view(sample, mask, max_zoom=1.2, any_way_up=top_down)

    def _no_road(self) -> tuple[Pixels, Pixels]:
        mask = np.full((1, 1), NOT_ROAD, np.uint8)
        return self._view(self._pick(self._data.no_road), mask, max_zoom=2, any_way_up=self._rng.random() < 0.25)

    def _aerial(self) -> tuple[Pixels, Pixels]:
        rng, side_px = self._rng, self._recipe.window_px(finishing=self._finishing)
        cells = int(rng.integers(2, 5))
        picks = rng.integers(len(self._greenery), size=(cells, cells))
        ground = model_input(np.vstack([np.hstack([self._greenery[i] for i in row]) for row in picks]), side_px)
        mask = np.zeros((side_px, side_px), np.uint8)
        if rng.random() < 0.85:
            for _ in range(rng.integers(1, 3)):
                along = np.linspace(0, 1, 24)
                across = np.polyval(np.polyfit([0, 0.5, 1], rng.uniform(0.1, 0.9) + rng.normal(0, 0.1, 3), 2), along)
                line = np.column_stack([along, across] if rng.random() < 0.5 else [across, along]) * side_px
                cv2.polylines(mask, [line.astype(np.int32)], False, ROAD, int(side_px * rng.uniform(0.05, 0.25)))
        surface = model_input(self._pixels(self._pick(self._from_above)), side_px)
        edge = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0).clip(0, 1)
        return cv2.blendLinear(ground, surface, 1 - edge, edge), mask

    def _view(
        self, sample: Sample, mask: Pixels, *, max_zoom: float, any_way_up: bool, focus_xy: Floats | None = None
    ) -> tuple[Pixels, Pixels]:
        rng, side_px = self._rng, self._recipe.window_px(finishing=self._finishing)
        turn, _ = augment.orientation(rng, top_down=any_way_up)
        photo_wh = side_px * np.exp(rng.uniform(0, np.log(max_zoom)) + rng.uniform(-0.15, 0.15, 2)).clip(1)
        focus_xy = rng.random(2) if focus_xy is None else turn[:2] @ [*focus_xy, 1]
        matrix = augment.placement(rng, photo_wh, (side_px, side_px), focus_xy) @ turn
        rgb = resize(self._pixels(sample), (int(photo_wh[0]), int(photo_wh[1])))
        window = (side_px, side_px)
        return augment.warp(rgb, matrix, window, fill=0), augment.warp(mask, matrix, window, fill=UNKNOWN, exact=True)


def _green_patches(rgb: Pixels) -> list[Pixels]:
    """The cells of a 4 by 4 grid that are nearly all vegetation."""
    grid = model_input(rgb, 4 * PATCH_PX).reshape(4, PATCH_PX, 4, PATCH_PX, 3).swapaxes(1, 2)
    red, green, blue = np.moveaxis(grid.astype(np.int16), -1, 0)
    return list(grid[((green > red + 2) & (green > blue + 10)).mean(axis=(2, 3)) > 0.8])
