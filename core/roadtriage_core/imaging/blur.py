"""Makes parts of a picture unrecognisable."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from roadtriage_core.arrays import Bools, Pixels
from roadtriage_core.imaging.images import fit, resize

MARGIN_SHARE = 0.013  # Of the mask's side.
# What is blurred keeps one colour for each cell of a grid. Where much is hidden, a face may be large, so cells are too.
CELLS, CELLS_IN_A_CLOSE_UP, CLOSE_UP_SHARE = 28, 9, 0.25


def with_margin(private: Bools) -> Bools:
    reach_px = max(1, round(MARGIN_SHARE * max(private.shape)))
    return np.asarray(cv2.dilate(private.astype(np.uint8), np.ones((2 * reach_px + 1,) * 2, np.uint8))) > 0


def blurred(rgb: Pixels, private: Bools) -> Pixels:
    """The mask is stretched over the whole picture."""
    if not private.any():
        return rgb
    size_wh = (rgb.shape[1], rgb.shape[0])
    cells = CELLS_IN_A_CLOSE_UP if private.mean() > CLOSE_UP_SHARE else CELLS
    coarse = cv2.resize(resize(rgb, fit(size_wh, 4 * cells)), fit(size_wh, cells), interpolation=cv2.INTER_AREA)
    smooth = cv2.resize(cv2.GaussianBlur(coarse, (3, 3), 0), size_wh)
    hidden = cv2.resize(private.astype(np.uint8), size_wh)
    return cv2.copyTo(smooth, hidden, rgb.copy())


def boxes_mask(shape: tuple[int, ...], boxes_xyxy: Iterable[Sequence[float]]) -> Bools:
    """From boxes in shares of the sides."""
    mask = np.zeros(shape[:2], bool)
    for box in boxes_xyxy:
        x1, y1, x2, y2 = np.multiply(box, shape[1::-1] * 2)
        mask[int(y1) : int(np.ceil(y2)), int(x1) : int(np.ceil(x2))] = True
    return mask
