"""Road masks for photos that have only boxes, from a classifier of DINOv2's patch features.

Those features carry from one camera to the next far better than the segmenter's own. So a classifier that learnt cars
from the masked streets also knows a bonnet, a dashboard and a parked car in a view that has no masks.
"""

import cv2
import numpy as np
import timm
import torch
from sklearn.linear_model import LogisticRegression

from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.inference.vision import model_input
from roadtriage_training.data.folders import Data
from roadtriage_training.data.road_targets import sure_people
from roadtriage_training.data.samples import NOT_ROAD, ROAD, UNKNOWN, Sample
from roadtriage_training.hardware import Hardware
from roadtriage_training.networks.layers import imagenet_range
from roadtriage_training.recipe import Recipe

MODEL = "vit_small_patch14_dinov2.lvd142m"
CELLS, PATCH_PX = 24, 14
PHOTOS_PER_SOURCE = 100
CELLS_PER_ANSWER = 80


class RoadFinder:
    def __init__(self, hardware: Hardware, recipe: Recipe, data: Data) -> None:
        self._hardware = hardware
        self._model = timm.create_model(MODEL, pretrained=True, img_size=CELLS * PATCH_PX).to(hardware.device).eval()
        rng, features, answers = np.random.default_rng(0), [], []
        for source in sorted({photo.source for photo in data.road + data.damage}):
            own = [photo for photo in data.road + data.damage if photo.source == source]
            for photo in (own[index] for index in rng.permutation(len(own))[:PHOTOS_PER_SOURCE]):
                rgb = photo.read().rgb
                known = _known_cells(photo, rgb, recipe, data).ravel()
                described = self._features(rgb)
                for answer in (ROAD, NOT_ROAD):
                    cells = rng.permutation(np.flatnonzero(known == answer))[:CELLS_PER_ANSWER]
                    features.append(described[cells])
                    answers.append(known[cells] == ROAD)
        self._classifier = LogisticRegression(C=0.001, max_iter=500)
        self._classifier.fit(np.concatenate(features), np.concatenate(answers))

    def __call__(self, rgb: Pixels) -> Floats:
        """The chance of road in each of CELLS by CELLS cells."""
        chances: Floats = self._classifier.predict_proba(self._features(rgb))[:, 1]
        return chances.reshape(CELLS, CELLS)

    @torch.no_grad()
    def _features(self, rgb: Pixels) -> Floats:
        image = torch.tensor(model_input(rgb, CELLS * PATCH_PX)[None], device=self._hardware.device)
        with self._hardware.autocast():
            tokens = self._model.forward_features(imagenet_range(image))
        return np.asarray(tokens[0, -(CELLS**2) :].float().cpu())


def _known_cells(photo: Sample, rgb: Pixels, recipe: Recipe, data: Data) -> Pixels:
    """A source without masks must show what is not road too, or all that its camera sees would pass for road."""
    if photo.mask_path:
        return cv2.resize(photo.mask, (CELLS, CELLS), interpolation=cv2.INTER_NEAREST_EXACT)
    assert data.model_labels
    red, green, blue = np.moveaxis(cv2.resize(rgb, (CELLS, CELLS), interpolation=cv2.INTER_AREA).astype(int), -1, 0)
    plants, sky = (green > red + 2) & (green > blue + 20), (blue > red + 50) & (blue > 170)
    known = np.where(plants | sky, NOT_ROAD, UNKNOWN).astype(np.uint8)
    known[CELLS - round(CELLS * recipe.source(photo.source).bonnet_share) :] = NOT_ROAD
    for boxes_xyxy, answer in ((sure_people(data.model_labels.people(photo)), NOT_ROAD), (photo.labels[:, 1:], ROAD)):
        for x1, y1, x2, y2 in boxes_xyxy * CELLS:
            inset_x, inset_y = (x2 - x1) / 5, (y2 - y1) / 5  # The corners of a box show other things.
            known[int(y1 + inset_y) : int(y2 - inset_y) + 1, int(x1 + inset_x) : int(x2 - inset_x) + 1] = answer
    return known
