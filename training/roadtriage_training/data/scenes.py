"""Splits photos by scene. Survey frames repeat, and one place on both sides of a split inflates every figure."""

import hashlib
from collections import Counter

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import radius_neighbors_graph

from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.errors import UserError
from roadtriage_training.data.samples import Sample

VAL_SHARE = 0.15
THUMBNAIL_PX = 24
SAME_SCENE_CORRELATION = 0.5


def split_by_scene(samples: list[Sample]) -> None:
    """Fills in each missing split, and refuses a scene that is on both sides."""
    undecided = [sample for sample in samples if not sample.split]
    _find_scenes([sample for sample in undecided if not sample.scene])
    splits: dict[str, str] = {}
    for sample in samples:
        if sample.split and sample.scene and splits.setdefault(sample.scene, sample.split) != sample.split:
            raise UserError(f"{sample.path}: its scene `{sample.scene}` has photos in both train and val.")
    sizes = Counter(sample.scene for sample in undecided if sample.scene not in splits)
    # The order of hashes is random yet stays the same from run to run, so `evaluate` sees the split that `train` saw.
    held_out = 0
    for scene in sorted(sizes, key=lambda scene: hashlib.sha256(scene.encode()).digest()):
        fits = held_out < VAL_SHARE * sizes.total() and held_out + sizes[scene] <= sizes.total() / 2
        splits[scene] = "val" if fits else "train"
        held_out += fits * sizes[scene]
    for sample in undecided:
        sample.split = splits[sample.scene]


def _find_scenes(samples: list[Sample]) -> None:
    """Chains together the photos that look nearly the same, and names each scene after its first photo."""
    if not samples:
        return
    details = np.stack([_detail(sample.read().rgb) for sample in samples])
    alike = radius_neighbors_graph(details, 1 - SAME_SCENE_CORRELATION, metric="cosine")
    names: dict[int, str] = {}
    for sample, group in zip(samples, connected_components(alike, directed=False)[1], strict=True):
        sample.scene = names.setdefault(group, f"{sample.source}/{sample.path.name}")


def _detail(rgb: Pixels) -> Floats:
    """A thumbnail less its broad shading: bright sky over grey road is common to all street photos."""
    small = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
    detail: Floats = np.sign(small - cv2.GaussianBlur(small.astype(np.float32), (0, 0), 1.5)).ravel()
    return detail
