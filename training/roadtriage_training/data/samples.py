"""One labelled photo, whatever format its labels came in."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from roadtriage_core import images
from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.errors import UnreadableError, UserError
from roadtriage_training.data.label_files import read_mask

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
    labelled_wh: tuple[float, float] | None = None
    """The size that the label file gives for the photo."""
    unboxed_damage: bool = False
    """It is known to show damage, but not where."""
    mask_path: Path | None = None
    outside_mask: int = NOT_ROAD

    @property
    def damaged(self) -> bool:
        return self.unboxed_damage or len(self.labels) > 0

    def read(self) -> images.Photo:
        try:
            photo = images.decode(self.path.read_bytes())
        except (OSError, UnreadableError) as error:
            raise UserError(f"{self.path}: {error}") from error
        width, height = self.mask.shape[::-1] if self.mask_path else self.labelled_wh or photo.full_wh
        # Some labelling tools ignore a photo's orientation tag, and so put every label in the wrong place.
        if (width - height) * (photo.full_wh[0] - photo.full_wh[1]) < 0:
            raise UserError(f"{self.path}: its labels were drawn on the photo turned sideways; label it upright.")
        return photo

    @cached_property
    def mask(self) -> Pixels:
        """ROAD, NOT_ROAD or UNKNOWN for each pixel, at no more than the size of a decoded photo."""
        assert self.mask_path
        marked = read_mask(self.mask_path)
        size_wh = images.fit((marked.shape[1], marked.shape[0]), images.WORKING_SIDE_PX)
        marked = cv2.resize(marked, size_wh, interpolation=cv2.INTER_NEAREST_EXACT)
        return np.where(marked, ROAD, self.outside_mask).astype(np.uint8)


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
