"""Cuts a drone frame or a large bridge photo into squares like the photos that the models were trained on."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from roadtriage_core.arrays import Bools, Ints, Pixels
from roadtriage_core.damage import Asset
from roadtriage_core.geo.camera import Camera
from roadtriage_core.imaging import images

OVERLAP = 0.15
ROAD_TILE_M = 4.0
"""About what a drone photo of the training data shows: a lane and its verge."""
BRIDGE_TILE_PX = 384
MAX_TILES = 66
"""Tiles grow to stay within this, until they reach FULL_DETAIL_PX; larger ones would lose cracks."""
FULL_DETAIL_PX = 656
MIN_TILE_PX = 256
MAX_TILES_ACROSS = 20
_USUAL_FOCAL_SHARE = 0.69  # The 24 mm lens of most drones.
_ROAD_TILE_SCALE = 2  # Finding the road takes less detail than finding cracks.


def tile_share(asset: Asset, camera: Camera | None, size_wh: tuple[int, int]) -> float:
    """A tile's side as a share of the photo's longer side, or 0 for a photo that is examined whole."""
    if asset is Asset.ROAD and camera is None:
        return 0.0
    long_px = max(size_wh)
    wanted_px = BRIDGE_TILE_PX if asset is Asset.BRIDGE or camera is None else _road_tile_share(camera) * long_px
    affordable_px = math.sqrt(size_wh[0] * size_wh[1] / MAX_TILES) / (1 - OVERLAP)
    side_px = max(wanted_px, min(affordable_px, FULL_DETAIL_PX), MIN_TILE_PX, long_px / MAX_TILES_ACROSS)
    return side_px / long_px if side_px < 0.75 * long_px else 0.0


def _road_tile_share(camera: Camera) -> float:
    if camera.height_m is None:
        return 0.0
    depression_deg = 90 if camera.pitch_deg is None else max(-camera.pitch_deg, 30)
    distance_m = camera.height_m / math.sin(math.radians(depression_deg))
    return ROAD_TILE_M * (camera.focal_share or _USUAL_FOCAL_SHARE) / distance_m


def grid(size_wh: tuple[int, int], share: float, overlap: float = OVERLAP) -> Ints:
    """Rows of x1, y1, x2, y2 in pixels: evenly spaced tiles that cover the photo and overlap by at least `overlap`."""
    spans = []
    for length_px in size_wh:
        side_px = min(length_px, max(1, round(share * max(size_wh))))
        count = 1 + math.ceil((length_px - side_px) / (side_px * (1 - overlap)))
        spans.append([(start, start + side_px) for start in np.linspace(0, length_px - side_px, count).astype(int)])
    return np.array([(x1, y1, x2, y2) for y1, y2 in spans[1] for x1, x2 in spans[0]])


def masks_by_tile(rgb: Pixels, share: float, find: Callable[[Pixels], Sequence[Bools]]) -> tuple[list[Bools], float]:
    """The whole frame's masks, of which the first is the road's, and the road fraction of the tile that has most.

    From high up a road is thin, so the fraction of the whole frame would say little.
    """
    masks: list[Pixels] = []
    most = 0.0
    for x1, y1, x2, y2 in grid((rgb.shape[1], rgb.shape[0]), _ROAD_TILE_SCALE * share, 0).tolist():
        found = find(rgb[y1:y2, x1:x2])
        masks = masks or [np.zeros(rgb.shape[:2], np.uint8) for _ in found]
        for whole, part in zip(masks, found, strict=True):
            whole[y1:y2, x1:x2] |= images.resize(part.astype(np.uint8) * 255, (x2 - x1, y2 - y1))
        most = max(most, float(found[0].mean()))
    return [mask > 127 for mask in masks], round(most, 4)
