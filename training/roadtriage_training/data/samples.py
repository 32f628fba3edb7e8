"""One labelled photo, whatever format its labels came in."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from roadtriage_core import images
from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.errors import UnreadableError, UserError

ROAD, NOT_ROAD, UNKNOWN = 1, 0, 255
CACHE_BYTES = 4 * 2**30


@dataclass
class Sample:
    path: Path
    source: str
    scene: str
    split: str
    labels: Floats = field(default_factory=lambda: np.zeros((0, 5)))
    """Rows of class, x1, y1, x2, y2, in shares of the upright photo."""
    mask_path: Path | None = None
    outside_mask: int = NOT_ROAD

    def read(self) -> images.Photo:
        try:
            return images.decode(self.path.read_bytes())
        except UnreadableError as error:
            raise UserError(f"{self.path}: {error}") from error

    @cached_property
    def mask(self) -> Pixels:
        """ROAD, NOT_ROAD or UNKNOWN for each pixel."""
        marked = cv2.imread(str(self.mask_path), cv2.IMREAD_GRAYSCALE)
        if marked is None:
            raise UserError(f"{self.mask_path}: the mask cannot be read.")
        return np.where(marked > 0, ROAD, self.outside_mask).astype(np.uint8)


class PixelCache:
    """Keeps decoded photos until CACHE_BYTES are used; the rest are decoded each time."""

    def __init__(self) -> None:
        self._pixels: dict[Path, Pixels] = {}
        self._bytes = 0

    def __call__(self, sample: Sample) -> Pixels:
        if sample.path in self._pixels:
            return self._pixels[sample.path]
        rgb = sample.read().rgb
        if self._bytes < CACHE_BYTES:
            self._pixels[sample.path] = rgb
            self._bytes += rgb.nbytes
        return rgb
