"""Turns the points of two photos into a few guesses at how one lies on the other."""

from dataclasses import dataclass

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_dedupe.matching.features import DESCRIPTOR_NORM, Features
from roadtriage_dedupe.matching.planes import carry

_TENTATIVE_SHARE, _GUESSES = 0.25, 4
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
    kept = np.flatnonzero(moved)[: max(100, int(_TENTATIVE_SHARE * len(first.points)))]
    a, b, points_xyxy = a[kept], b[kept], points_xyxy[kept]
    links = _links(a, b)
    for _ in range(_GUESSES):
        triangles = (links @ links) * links
        if not triangles.any():
            break
        seed = triangles.sum(axis=1).argmax()
        members = np.append(np.flatnonzero(triangles[seed]), seed)
        if len(members) < min_support:
            break
        affine, inliers = cv2.estimateAffine2D(
            a["xy"][members], b["xy"][members], None, cv2.RANSAC, _TOLERANCE_SHARE, 400
        )
        supporters = members[inliers.ravel() > 0]
        links[seed] = links[:, seed] = links[supporters] = links[:, supporters] = 0
        if affine is not None and len(supporters) >= min_support and np.linalg.det(affine[:, :2]) > 0:
            homography = from_second_plane @ np.vstack([affine, [0, 0, 1]]) @ first.to_plane
            guesses.append(Guess(homography, points_xyxy[supporters]))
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


def _links(a: Floats, b: Floats) -> Floats:
    """1 for every two pairs of points that each lie where the other's angle and scale say that it should."""
    steps_a, steps_b = _steps(a), _steps(b)
    lengths_a, lengths_b = np.abs(steps_a), np.abs(steps_b)
    agree = (np.abs(steps_a - steps_b) < 0.17 * (lengths_a + lengths_b) + 1) & (np.minimum(lengths_a, lengths_b) > 4)
    links: Floats = (agree & agree.T).astype(np.float32)
    return links


def _steps(points: Floats) -> Floats:
    """The way from each point to every other, in the first one's own frame, as complex numbers."""
    xy, frames = points["xy"].astype(np.float32), points["frame"].astype(np.float32)
    places = (frames[:, 0] + 1j * frames[:, 1]) @ xy.T
    steps: Floats = places - places.diagonal()[:, None]
    return steps
