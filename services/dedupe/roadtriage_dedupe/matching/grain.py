"""Lays one photo on another and measures, tile by tile, whether the grain of the surface is the same."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from roadtriage_core.arrays import Bools, Floats, Ints, Pixels
from roadtriage_dedupe.matching.planes import CORNERS_XY, area, carry, pixels_to_box, render, seen_in_both

MIN_PEAK, TOLERANCE_PX = 0.24, 1.5
_TILE_PX, _REACH_PX, _CANVAS_PX, _TILES_ACROSS = 32, 8, 280, 11
_MIN_SHARED_AREA, _MIN_GRAIN = 0.05, 0.25
_MAX_RIDGE = 0.6
_PAINT_BRIGHTER_BY, _MIN_PAINT_AREA_PX = 25, 50

_WINDOW = np.sqrt(np.outer(*[np.hanning(_TILE_PX + 2)[1:-1]] * 2)).astype(np.float32)
_CYCLES_PER_PX = np.hypot(fft.fftfreq(_TILE_PX)[:, None], fft.rfftfreq(_TILE_PX))
_BAND = ((_CYCLES_PER_PX > 0.05) & (_CYCLES_PER_PX < 0.33)).astype(np.float32)
_BAND /= fft.irfft2(_BAND)[0, 0]
_SHIFTS_PX = np.arange(-_REACH_PX, _REACH_PX + 1)
_RING_XY = np.argwhere(np.abs(np.hypot(*np.mgrid[-4:5, -4:5]) - 4) < 0.5) - 4


@dataclass(frozen=True)
class Tiles:
    """The textured tiles of the ground that a homography says two photos share."""

    homography: Floats
    points_xyxy: Floats
    """The middle of each tile in both photos, where it fits best, in shares."""
    found: Bools
    """Whether the tile fits there better than chance."""
    agreeing: Bools
    """Whether, besides, that is where the homography put it."""
    pixel_share: float
    """The size of a compared pixel in the second photo."""


def compare(grey_a: Pixels, grey_b: Pixels, homography: Floats) -> Tiles | None:
    """None if the homography mirrors the ground, or leaves too little of it to judge."""
    in_a = seen_in_both(CORNERS_XY, homography)
    in_b = carry(in_a, homography)
    if min(area(in_a), area(in_b)) < _MIN_SHARED_AREA or np.linalg.det(homography) <= 0:
        return None
    # The canvas is the photo that shows the shared ground smaller: the other can be brought down to its detail.
    on_a = area(in_a) * grey_a.size <= area(in_b) * grey_b.size
    outline_xy, grey = (in_a, grey_a) if on_a else (in_b, grey_b)
    low_xy, high_xy = outline_xy.min(axis=0), outline_xy.max(axis=0)
    scale = min(1.0, _CANVAS_PX / np.sqrt(area(outline_xy) * grey.size))
    width, height = ((high_xy - low_xy) * grey.shape[::-1] * scale).astype(int).tolist()
    if min(width, height) < _TILE_PX:
        return None
    to_own = pixels_to_box((width, height), low_xy, high_xy)
    to_a, to_b = (to_own, homography @ to_own) if on_a else (np.linalg.inv(homography) @ to_own, to_own)
    outline_px = carry(outline_xy, np.linalg.inv(to_own)).astype(np.float32)
    stride_px = max(_TILE_PX // 2, round(np.sqrt(area(outline_px)) / _TILES_ACROSS))
    corners_xy = np.mgrid[: width - _TILE_PX + 1 : stride_px, : height - _TILE_PX + 1 : stride_px].reshape(2, -1).T
    middles_xy = corners_xy + (_TILE_PX - 1) / 2
    inside = np.array([cv2.pointPolygonTest(outline_px, xy, True) > _TILE_PX / 3 for xy in middles_xy.tolist()])
    a = _cut(render(grey_a, to_a, (width, height), outline_px.mean(axis=0)), corners_xy[inside])
    b = _cut(render(grey_b, to_b, (width, height), outline_px.mean(axis=0)), corners_xy[inside])
    textured = np.minimum(np.abs(a).mean(axis=(1, 2)), np.abs(b).mean(axis=(1, 2))) > _MIN_GRAIN
    if not textured.any():
        return None
    found, shifts_xy = _correlate(a[textured], b[textured])
    middles_xy = middles_xy[inside][textured]
    points_xyxy = np.hstack([carry(middles_xy, to_a), carry(middles_xy + shifts_xy, to_b)])
    agreeing = found & (np.hypot(*shifts_xy.T) < TOLERANCE_PX)
    return Tiles(homography, points_xyxy, found, agreeing, np.sqrt(area(in_b) / area(outline_px)))


def _cut(canvas: Pixels, corners_xy: Ints) -> Floats:
    grey = canvas.astype(np.float32)
    detail = grey - cv2.blur(grey, (5, 5))
    detail[_edges_of_paint(canvas)] = 0
    tiles: Floats = sliding_window_view(detail, (_TILE_PX, _TILE_PX))[corners_xy[:, 1], corners_xy[:, 0]] * _WINDOW
    return tiles


def _edges_of_paint(canvas: Pixels) -> Bools:
    """Every zebra crossing and arrow has the same outline, so the rims of large bright shapes are no evidence."""
    bright = (cv2.blur(canvas, (3, 3)) > int(np.median(canvas[::8, ::8])) + _PAINT_BRIGHTER_BY).view(np.uint8)
    outlines, _ = cv2.findContours(bright, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    large = [outline for outline in outlines if cv2.contourArea(outline) > _MIN_PAINT_AREA_PX]
    rims = cv2.drawContours(np.zeros_like(canvas), large, -1, 1)
    return cv2.dilate(rims, np.ones((7, 7), np.uint8)).view(bool)


def _correlate(a: Floats, b: Floats) -> tuple[Bools, Floats]:
    """Phase correlation, which gives every frequency one vote and so cares little for light, blur or contrast.

    Its peak is 1 for the same grain, and about 0.2 for the best of chance.
    """
    cross = fft.rfft2(a).conj() * fft.rfft2(b)
    surfaces, rows = fft.irfft2(cross * (_BAND / (np.abs(cross) + 1e-6))), np.arange(len(a))
    best = surfaces[:, _SHIFTS_PX[:, None], _SHIFTS_PX].reshape(len(a), -1).argmax(axis=1)
    y, x = _SHIFTS_PX[np.array(np.divmod(best, len(_SHIFTS_PX)))]
    peaks = surfaces[rows, y, x]
    # A line fits anywhere along itself: its peak is a ridge.
    ridges = surfaces[rows[:, None], y[:, None] + _RING_XY[:, 1], x[:, None] + _RING_XY[:, 0]].max(axis=1)
    before = np.c_[surfaces[rows, y, x - 1], surfaces[rows, y - 1, x]]
    after = np.c_[surfaces[rows, y, x + 1], surfaces[rows, y + 1, x]]
    between_xy = ((before - after) / np.minimum(2 * (before + after - 2 * peaks[:, None]), -1e-6)).clip(-0.5, 0.5)
    return (peaks > MIN_PEAK) & (ridges < _MAX_RIDGE * peaks), np.c_[x, y] + between_xy
