"""Turns the points of two photos into a few guesses at how one lies on the other."""

from dataclasses import dataclass

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_dedupe.matching.features import DESCRIPTOR_NORM, Features
from roadtriage_dedupe.matching.planes import carry

_TENTATIVE_PAIRS, _GUESSES = 100, 3
_UNMOVED_SHARE, _TOLERANCE_SHARE = 0.006, 0.012
_MIN_UNMOVED_CELLS = 9


@dataclass(frozen=True)
class Guess:
    homography: Floats
    points_xyxy: Floats

    @property
    def support(self) -> int:
        return len(self.points_xyxy)


def guess(first: Features, second: Features, min_support: int) -> list[Guess]:
    """The best supported first. There can be several, since a lorry moves in another way than the road."""
    if min(len(first.points), len(second.points)) < min_support:
        return []
    a, b = _tentative(first.points, second.points)
    from_second_plane = np.linalg.inv(second.to_plane)
    points_xyxy = np.hstack([carry(a["xy"], np.linalg.inv(first.to_plane)), carry(b["xy"], from_second_plane)])
    # A logo or a bonnet stays put. Such points count only where they are all over the frame.
    moved = np.abs(points_xyxy[:, :2] - points_xyxy[:, 2:]).max(axis=1) > _UNMOVED_SHARE
    unmoved_cells = np.unique((points_xyxy[~moved, :2] * 4).astype(int) @ [1, 4])
    guesses = [Guess(np.eye(3), points_xyxy[~moved])] if len(unmoved_cells) >= _MIN_UNMOVED_CELLS else []
    kept = np.flatnonzero(moved)[:_TENTATIVE_PAIRS]
    a, b, points_xyxy = a[kept], b[kept], points_xyxy[kept]
    triangles = _triangles(a, b)
    for _ in range(_GUESSES):
        if not triangles.any():
            break
        seed = triangles.sum(axis=1).argmax()
        members = np.append(np.flatnonzero(triangles[seed]), seed)
        triangles[members] = triangles[:, members] = 0
        if len(members) < min_support:
            break
        affine, inliers = cv2.estimateAffine2D(
            a["xy"][members], b["xy"][members], ransacReprojThreshold=_TOLERANCE_SHARE, maxIters=100
        )
        if affine is not None and inliers.sum() >= min_support and np.linalg.det(affine[:, :2]) > 0:
            homography = from_second_plane @ np.vstack([affine, [0, 0, 1]]) @ first.to_plane
            guesses.append(Guess(homography, points_xyxy[members[inliers.ravel() > 0]]))
    return sorted(guesses, key=lambda found: -found.support)


def _tentative(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Mutual nearest neighbours, the most distinct first. Asphalt is too alike for a fixed ratio test."""
    likeness = a["descriptor"].astype(np.float32) @ b["descriptor"].astype(np.float32).T
    nearest = likeness.argmax(axis=1)
    best = likeness[np.arange(len(a)), nearest]
    mutual = np.flatnonzero(best >= likeness.max(axis=0)[nearest])
    nearest, best, rivals = nearest[mutual], best[mutual], likeness[mutual]
    rivals[np.arange(len(mutual)), nearest] = 0
    perfect = 1.01 * DESCRIPTOR_NORM**2  # Rounding makes some descriptors a little long.
    order = np.argsort((perfect - best) / np.maximum(perfect - rivals.max(axis=1), 1), kind="stable")
    return a[mutual[order]], b[nearest[order]]


def _triangles(a: Floats, b: Floats) -> Floats:
    """For every two pairs that agree on where the other lies, how many more pairs agree with both."""
    steps_a, steps_b = _steps(a), _steps(b)
    lengths_a, lengths_b = np.abs(steps_a), np.abs(steps_b)
    agree = (np.abs(steps_a - steps_b) < 0.17 * (lengths_a + lengths_b) + 1) & (np.minimum(lengths_a, lengths_b) > 4)
    links = (agree & agree.T).astype(np.float32)
    counts: Floats = (links @ links) * links
    return counts


def _steps(points: Floats) -> Floats:
    """The way from each point to every other, in the first one's own frame, as complex numbers."""
    xy, frames = points["xy"].astype(np.float32), points["frame"].astype(np.float32)
    places = (frames[:, 0] + 1j * frames[:, 1]) @ xy.T
    steps: Floats = places - places.diagonal()[:, None]
    return steps
