"""Photos of drawn asphalt whose damage is painted red, and models that find paint. People are blue.

With them a test of the stages knows what every photo shows, whatever weights are shipped.
"""

from functools import cache

import cv2
import numpy as np

from roadtriage_core.inference import ROAD_SEGMENTER

GROUND_PX = 1000


@cache
def asphalt(seed):
    rng = np.random.default_rng(seed)
    grain = sum(cv2.GaussianBlur(rng.normal(size=(GROUND_PX,) * 2), (0, 0), size) * size for size in (1.5, 3, 8))
    return cv2.cvtColor((120 + grain / grain.std() * 35).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def photo(seed, potholes_xy=((500, 500),), *, centre_xy=(500, 500), turn=0.0, size_wh=(480, 360), zoom=1.0):
    ground = asphalt(seed).copy()
    for x, y in potholes_xy:
        cv2.circle(ground, (x, y), 25, (230, 20, 20), -1)
    view = cv2.getRotationMatrix2D(centre_xy, turn, zoom)
    view[:, 2] += np.array(size_wh) / 2 - centre_xy
    return jpeg(cv2.warpAffine(ground, view, size_wh))


def with_person(seed):
    """A pothole in the middle, and a blue figure with a striped coat in the top left corner."""
    rgb = cv2.imdecode(np.frombuffer(photo(seed), np.uint8), cv2.IMREAD_COLOR_RGB)
    rgb[20:140, 20:100] = (0, 0, 255)
    rgb[20:140, 20:100][np.arange(120) % 8 < 4] = (100, 0, 150)
    return jpeg(rgb)


def detail(picture, box_xyxy):
    """How much neighbouring rows differ within the box."""
    x1, y1, x2, y2 = box_xyxy
    rgb = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)[y1:y2, x1:x2]
    return np.abs(np.diff(rgb.astype(int), axis=0)).mean()


def lawn():
    return jpeg((asphalt(99)[:360, :480] * [0.2, 1, 0.2]).astype(np.uint8))


def jpeg(rgb):
    return cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()


class PaintModel:
    side_px = 128

    def __init__(self, name, version=1):
        self.name, self.version = name, version

    def infer(self, image):
        red, green, blue = np.moveaxis(image.astype(np.float32), -1, 0)
        if self.name == ROAD_SEGMENTER:
            return [red + 10 - green, blue - green - 100], f"{self.name}/{self.version}"
        _, _, blobs, _ = cv2.connectedComponentsWithStats((red > green + 100).astype(np.uint8))
        rows = [[*(np.array([x, y, x + w, y + h]) / self.side_px), 0, 0, 0, 0.9] for x, y, w, h, _ in blobs[1:]]
        return [np.array([*rows, [0] * 8], np.float32).T], f"{self.name}/{self.version}"


class CrackModel(PaintModel):
    """Takes the paint for a crack."""

    def infer(self, image):
        (output, *more), version = super().infer(image)
        return [output[[0, 1, 2, 3, 7, 5, 6, 4]] if len(output) == 8 else output, *more], version
