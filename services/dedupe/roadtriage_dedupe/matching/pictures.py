"""Recognises the very same picture, even resized or recompressed, anywhere in the archive."""

from collections.abc import Sequence

import cv2
import faiss
import numpy as np

from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.images import resize

FINGERPRINT_BYTES = 32
FINGERPRINT_RADIUS = 48
"""Fingerprints that differ in at most this many bits are worth a look by `same_picture`."""

_SAMPLED_PX, _THUMBNAIL_PX = 384, 64
_HASH_TABLES, _HASH_BITS = 12, 16
_COMPARED_PX, _TILES = 192, 6
_MIN_TILE_VARIANCE, _MIN_TILE_CORRELATION, _MIN_AGREEING_SHARE = 0.01, 0.35, 0.88
_FAINT_VARIANCE = 3.0

# The lowest frequencies say only "a road, seen from a car", which would put every dashcam frame in one bucket.
_RADII = np.hypot(*np.indices((_THUMBNAIL_PX, _THUMBNAIL_PX))).ravel()
_FREQUENCIES = np.argsort(_RADII, kind="stable")[40 : 40 + 8 * FINGERPRINT_BYTES]


def fingerprint(rgb: Pixels) -> bytes:
    """The signs of the middle frequencies of a thumbnail whose contrast is evened out."""
    detail = _detail(_grey(rgb, _THUMBNAIL_PX), 0.6, 2.0)
    even = detail / np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 2.0) + 1.0)
    return np.packbits(cv2.dct(even).ravel()[_FREQUENCIES] > 0).tobytes()


def same_picture(rgb_a: Pixels, rgb_b: Pixels) -> bool:
    """True if fine detail agrees, unmoved, nearly all over the frame. A mostly blank picture must be an exact copy."""
    blur_px = max(1.0, _COMPARED_PX / min(max(rgb_a.shape[:2]), max(rgb_b.shape[:2])))
    a, b = (_detail(_grey(rgb, _COMPARED_PX), blur_px, 3 * blur_px) for rgb in (rgb_a, rgb_b))
    variance = cv2.blur(a * a + b * b, (3, 3)) / 2
    weights = (variance + _FAINT_VARIANCE) ** -2  # The grain between the lane markings counts for more than they do.
    aa, bb, ab = (_tile_means(product * weights) for product in (a * a, b * b, a * b))
    textured = _tile_means(variance) > _MIN_TILE_VARIANCE
    if textured.mean() < 0.5:
        return np.array_equal(rgb_a, rgb_b)
    agreeing = ab > _MIN_TILE_CORRELATION * np.sqrt(aa * bb)
    return bool(agreeing[textured].mean() >= _MIN_AGREEING_SHARE)


class PictureIndex:
    """Multi-index hashing: a lookup reads only the fingerprints that share a whole 16-bit piece with the query."""

    def __init__(self) -> None:
        self._index = faiss.IndexBinaryMultiHash(8 * FINGERPRINT_BYTES, _HASH_TABLES, _HASH_BITS)

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def add(self, fingerprints: Sequence[bytes]) -> None:
        self._index.add(np.frombuffer(b"".join(fingerprints), np.uint8).reshape(-1, FINGERPRINT_BYTES))

    def near(self, fingerprint: bytes) -> list[int]:
        """The positions, in the order added, of the pictures within FINGERPRINT_RADIUS."""
        _, _, positions = self._index.range_search(np.frombuffer(fingerprint, np.uint8)[None], FINGERPRINT_RADIUS + 1)
        return sorted(positions.tolist())

    def to_bytes(self) -> bytes:
        return bytes(faiss.serialize_index_binary(self._index.storage))

    @classmethod
    def from_bytes(cls, data: bytes) -> "PictureIndex":
        index, stored = cls(), faiss.deserialize_index_binary(np.frombuffer(data, np.uint8))
        index._index.add(stored.reconstruct_n(0, stored.ntotal))
        return index


def _grey(rgb: Pixels, side_px: int) -> Floats:
    """The last step averages whole pixels, so that copies of different sizes alias alike."""
    grey = resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (side_px * (_SAMPLED_PX // side_px),) * 2)
    return cv2.resize(grey.astype(np.float32), (side_px, side_px), interpolation=cv2.INTER_AREA)


def _tile_means(values: Floats) -> Floats:
    return cv2.resize(values, (_TILES, _TILES), interpolation=cv2.INTER_AREA)


def _detail(grey: Floats, fine_px: float, coarse_px: float) -> Floats:
    detail: Floats = cv2.GaussianBlur(grey, (0, 0), fine_px) - cv2.GaussianBlur(grey, (0, 0), coarse_px)
    return detail
