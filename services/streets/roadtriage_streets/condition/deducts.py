"""From the extent of each kind of damage to a score, in the manner of ASTM D6433 but with curves of our own."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.damage import ROAD_CLASSES, Damage

MIN_ROAD_FRACTION = 0.1  # With less, the view is blocked.
LINES = (Damage.LONGITUDINAL_CRACK, Damage.TRANSVERSE_CRACK)
CRACK_WIDTH_M, CRACK_WIDTH_SHARE = 0.3, 0.06  # The strip that a single crack spoils; in a picture, of its width.
# For each class, the density at which the deduct starts to rise, and the points for each tenfold of that.
CURVES = {
    Damage.LONGITUDINAL_CRACK: (0.004, 20),
    Damage.TRANSVERSE_CRACK: (0.004, 20),
    Damage.ALLIGATOR_CRACK: (0.008, 33),
    Damage.POTHOLE: (0.001, 35),
}
LATER_DEDUCTS = 0.5  # Each counts for this share of the one before, since kinds of damage overlap.


def frame_densities(boxes: Iterable[tuple[str, Sequence[float]]], road_fraction: float, aspect: float) -> Floats:
    """The share of a picture's road that each of ROAD_CLASSES spoils. `aspect` is its height over its width.

    Near damage looks large and far damage small, but each piece passes from far to near, so along a drive the mean of
    these shares is the share of the ground. That needs nothing to be known of the camera.
    """
    shares = np.zeros(len(ROAD_CLASSES))
    for name, (x1, y1, x2, y2) in boxes:
        strip = math.hypot(x2 - x1, (y2 - y1) * aspect) * CRACK_WIDTH_SHARE / aspect
        shares[ROAD_CLASSES.index(Damage(name))] += strip if name in LINES else (x2 - x1) * (y2 - y1)
    return np.minimum(shares / road_fraction, 1)


def condition(densities: Floats) -> float:
    """From 0 for a failed road to 100 for a sound one."""
    starts, slopes = np.array([CURVES[name] for name in ROAD_CLASSES]).T
    deducts = np.sort(slopes * np.log10(1 + densities / starts))[::-1]
    return round(max(0.0, 100 - float(deducts @ LATER_DEDUCTS ** np.arange(len(deducts)))), 1)
