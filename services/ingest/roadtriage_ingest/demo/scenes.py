"""Pictures as JPEG files, each marked as drawn."""

from collections.abc import Sequence

import cv2
import numpy as np

from roadtriage_core.arrays import Pixels
from roadtriage_core.damage import Damage
from roadtriage_ingest.demo.ground import SIDE_PX, draw_ground

WIDTH_PX, HEIGHT_PX = 640, 480
# The ground that a phone tilted down at the road takes in, clockwise from the top left, as shares of its side.
_SEEN_XY = np.array([(0.05, 0.06), (0.95, 0.06), (0.70, 0.91), (0.30, 0.91)])
_STEP = 0.022  # How far another viewpoint shifts each of those corners.


def draw_scene(seed: int, damage: Sequence[Damage] = (Damage.POTHOLE,), viewpoint: int = 0) -> bytes:
    """A road with up to two pieces of damage. The same seed and damage from another viewpoint is the same place."""
    ground = draw_ground(np.random.default_rng(seed), damage)
    random = np.random.default_rng([seed, viewpoint, 1])
    seen_xy = (_SEEN_XY + random.uniform(-_STEP, _STEP, (4, 2)) + random.uniform(-_STEP, _STEP, 2)) * SIDE_PX
    frame_xy = np.array([(0, 0), (WIDTH_PX, 0), (WIDTH_PX, HEIGHT_PX), (0, HEIGHT_PX)], np.float32)
    camera = cv2.getPerspectiveTransform(seen_xy.astype(np.float32), frame_xy)
    rgb = cv2.warpPerspective(ground, camera, (WIDTH_PX, HEIGHT_PX), borderMode=cv2.BORDER_REFLECT)
    return _marked_jpeg(np.asarray(cv2.convertScaleAbs(rgb, alpha=random.uniform(0.92, 1.08)), np.uint8))


def draw_letter() -> bytes:
    """A picture with no road in it."""
    rgb = np.full((HEIGHT_PX, WIDTH_PX, 3), (120, 78, 48), np.uint8)
    cv2.rectangle(rgb, (70, 0), (570, HEIGHT_PX), (250, 248, 242), cv2.FILLED)
    cv2.rectangle(rgb, (100, 30), (540, 84), (30, 80, 170), cv2.FILLED)
    cv2.putText(rgb, "SHOPPING LIST", (120, 68), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 2)
    for line, item in enumerate(("Bread", "Milk", "Apples", "Rice", "Tea", "Onions", "Soap", "Lentils", "Eggs")):
        text = f"{line + 1}. {item} {'.' * 24} x {line % 3 + 1}"
        cv2.putText(rgb, text, (110, 130 + 36 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (30, 30, 40), 1)
    return _marked_jpeg(rgb)


def _marked_jpeg(rgb: Pixels) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    cv2.rectangle(bgr, (0, HEIGHT_PX - 26), (140, HEIGHT_PX), (70, 70, 70), cv2.FILLED)
    cv2.putText(bgr, "drawn, not a photo", (8, HEIGHT_PX - 9), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
