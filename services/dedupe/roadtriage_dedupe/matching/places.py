"""Finds the photos that show the same place."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.images import fit, resize
from roadtriage_dedupe.matching.views import View

POINT = np.dtype([("xy", "<f4", 2), ("descriptor", "u1", 128)])


@dataclass(frozen=True)
class Match:
    homography: Floats
    inliers: int
    points_xyxy: Floats


def find_matches(view: View, candidates: Sequence[View]) -> dict[str, Match]:
    found = {}
    for other in candidates[:80]:
        a, b = _points(view), _points(other)
        if min(len(a), len(b)) < 15:
            continue
        near = cv2.BFMatcher().knnMatch(a["descriptor"].astype("f4"), b["descriptor"].astype("f4"), k=2)
        good = {m.trainIdx: m.queryIdx for m, n in near if m.distance < 0.8 * n.distance}
        if len(good) < 15:
            continue
        pairs = np.hstack([a["xy"][list(good.values())], b["xy"][list(good)]])
        homography, inliers = cv2.findHomography(pairs[:, :2], pairs[:, 2:], cv2.RANSAC, 0.008)
        if homography is not None and inliers.sum() >= 15:
            pairs = pairs[inliers.ravel() > 0]
            homography *= np.sign(homography[2] @ [*pairs[0, :2], 1])
            found[other.key] = Match(homography, len(pairs), pairs[:60])
    return found


def _points(view: View) -> Floats:
    def extract() -> bytes:
        grey = cv2.cvtColor(view.rgb(), cv2.COLOR_RGB2GRAY)
        size_wh = fit((grey.shape[1], grey.shape[0]), 400)
        points, descriptors = cv2.SIFT.create(500, 3, 0.01).detectAndCompute(resize(grey, size_wh), None)
        rows = [(np.divide(point.pt, size_wh), descriptors[i]) for i, point in enumerate(points)]
        return np.array(rows, POINT).tobytes()

    return np.frombuffer(view.cache.get(f"{view.key}.0.sift", extract), POINT)
