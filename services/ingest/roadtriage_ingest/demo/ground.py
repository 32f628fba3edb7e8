"""A square of street seen from straight above: asphalt, its markings and its damage."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from roadtriage_core.arrays import Pixels
from roadtriage_core.damage import Damage

SIDE_PX = 832
Field = NDArray[np.float32]
Points = NDArray[np.float64]

# Where the first and the second piece of damage lie, as x and y; the camera stands below the bottom edge.
_SPOTS_XY = ((400, 590), (470, 350))


def draw_ground(random: Generator, damage: Sequence[Damage]) -> Pixels:
    shape = (SIDE_PX, SIDE_PX)
    grain = 7 * noise(random, shape, 1.5) + 3 * noise(random, shape, 4)
    grey = random.uniform(115, 150) + grain + 2.5 * noise(random, shape, 24) + 4 * noise(random, shape, 160)
    soil = np.zeros(shape, np.float32)
    _paint_line(random, grey)
    for kind, spot_xy in zip(damage, _SPOTS_XY, strict=False):
        centre_xy = spot_xy + random.uniform(-30, 30, 2)
        if kind is Damage.POTHOLE:
            _dig_pothole(random, grey, soil, centre_xy)
        else:
            _crack(random, grey, kind, centre_xy)
    warmth = random.uniform(-0.02, 0.04) + 0.08 * soil
    rgb = cv2.merge([cv2.convertScaleAbs(plane) for plane in (grey * (1 + warmth), grey, grey * (1 - 1.3 * warmth))])
    _lay_verge(random, rgb, grain)
    return np.asarray(rgb, np.uint8)


def noise(random: Generator, shape: tuple[int, ...], cell_px: float) -> Field:
    """Smooth, with a spread of about one and blobs about `cell_px` wide."""
    coarse = random.standard_normal([int(side / cell_px) + 2 for side in shape], np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def _paint_line(random: Generator, grey: Field) -> None:
    left = random.integers(150, 230)
    strip = grey[:, left : left + 20]
    worn = np.clip(0.75 + 0.15 * noise(random, strip.shape, 3) + 0.1 * noise(random, strip.shape, 40), 0, 1)
    strip += worn * (232 - strip)


def _lay_verge(random: Generator, rgb: NDArray[np.generic], grain: Field) -> None:
    edge = random.integers(660, 740)
    rgb[:, edge - 4 : edge] = np.clip((70, 68, 62) + grain[:, edge - 4 : edge, None], 0, 255)
    rgb[:, edge : edge + 30] = np.clip((186, 182, 172) + grain[:, edge : edge + 30, None] / 2, 0, 255)
    blades = grain[:, edge + 30 :]
    rgb[:, edge + 30 :] = np.clip((84, 110, 52) + (2 * blades + 9 * noise(random, blades.shape, 9))[..., None], 0, 255)


def _dig_pothole(random: Generator, grey: Field, soil: Field, centre_xy: Points) -> None:
    reach = 150
    x, y = centre_xy.astype(int)
    window = np.s_[y - reach : y + reach, x - reach : x + reach]
    patch, shape = grey[window], (2 * reach, 2 * reach)
    down, across = np.ogrid[-reach:reach, -reach:reach]
    inward = 1 - np.hypot(across / random.uniform(60, 90), down / random.uniform(55, 80))
    inward += 0.13 * noise(random, shape, 55) + 0.05 * noise(random, shape, 16) + 0.025 * noise(random, shape, 5)
    hole = np.clip(inward * 14, 0, 1)
    stones = noise(random, shape, 4.5) + noise(random, shape, 10)
    floor = patch.mean() * (0.82 - 0.25 * np.clip(inward, 0, 1)) + 7 * stones + 11 * np.gradient(stones, axis=0)
    # The far wall faces the camera and lies in shadow.
    shadow = cv2.GaussianBlur(hole * (1 - np.roll(hole, (20, 5), (0, 1))), (0, 0), 2.5)
    crumbled = np.clip(1 + 3.5 * inward, 0, 1)
    patch += crumbled * (6 + 6 * stones)
    patch += hole * (floor - patch)
    patch *= (1 - 0.62 * shadow) * (1 - 1.2 * hole * (1 - hole))
    soil[window] = 0.4 * crumbled + 0.6 * hole


def _crack(random: Generator, grey: Field, kind: Damage, centre_xy: Points) -> None:
    if kind is Damage.ALLIGATOR_CRACK:
        corners = np.mgrid[-3:4, -4:5].transpose(1, 2, 0) * (27, 31) + random.normal(0, 7.5, (7, 9, 2)) + centre_xy
        sides = [pair for row in (*corners, *corners.swapaxes(0, 1)) for pair in pairwise(row)]
        paths = [_wander(random, np.array(pair), 2) for pair in sides if random.random() < 0.8]
    else:
        half_xy = (random.normal(0, 14), 170) if kind is Damage.LONGITUDINAL_CRACK else (170, random.normal(0, 12))
        paths = [_wander(random, np.linspace(centre_xy - half_xy, centre_xy + half_xy, 5), 4)]
    ink = np.zeros(grey.shape, np.uint8)
    for path in paths:
        for piece in np.array_split(np.stack([path[:-1], path[1:]], 1).astype(np.int32), 1 + len(path) // 8):
            cv2.polylines(ink, list(piece), False, int(random.integers(110, 220)), 2)
    grey *= 1 - (cv2.GaussianBlur(ink, (3, 3), 0) * np.float32(0.8) + cv2.blur(ink, (11, 11)) * np.float32(0.3)) / 255


def _wander(random: Generator, path_xy: Points, halvings: int) -> Points:
    """Pushes the middle of each stretch aside, again and again."""
    for _ in range(halvings):
        lengths = np.linalg.norm(np.diff(path_xy, axis=0), axis=1, keepdims=True)
        middles = (path_xy[:-1] + path_xy[1:]) / 2 + random.normal(0, 0.13, (len(lengths), 2)) * lengths
        path_xy = np.insert(path_xy, range(1, len(path_xy)), middles, axis=0)
    return path_xy
