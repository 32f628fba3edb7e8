"""Stored photos, named by their content, with the latest ones kept decoded."""

import hashlib
import threading
import zlib
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from cachetools import TTLCache

from roadtriage_core.arrays import Bools, Pixels
from roadtriage_core.errors import LostFileError
from roadtriage_core.imaging import images
from roadtriage_core.store import Store

DECODED_BYTES = 120_000_000
DERIVED_BYTES = 40_000_000
CACHED_S = 600  # So that an erased photo also leaves the memory of other processes.
PREVIEW_QUALITY = 82
CHECKSUM_BYTES = 4


class LostPhotoError(LostFileError):
    def __init__(self, photo_key: str, message: str) -> None:
        super().__init__(message)
        self.photo_key = photo_key


def key_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def original_key(photo_key: str) -> str:
    return f"originals/{photo_key[:2]}/{photo_key}"


def preview_key(photo_key: str) -> str:
    """An upright, blurred JPEG without metadata: the form in which a photo is shown. Segment writes it."""
    return f"blurred/{photo_key[:2]}/{photo_key}.jpg"


def unblurred_preview_key(photo_key: str) -> str:
    """Where release 6991b9d kept its previews. They are never shown, and go once they have been made again."""
    return f"previews/{photo_key[:2]}/{photo_key}.jpg"


def encode_preview(rgb: Pixels) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1].tobytes()


def _derived_folder(photo_key: str) -> str:
    return f"derived/{photo_key[:2]}"


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES)


def _verified(stored: bytes) -> bytes | None:
    """What is derived is not synced to disk, so a power cut can leave it cut short."""
    data = stored[:-CHECKSUM_BYTES]
    return data if data and stored.endswith(_checksum(data)) else None


def encode_mask(road: Bools) -> bytes:
    return cv2.imencode(".png", road.astype(np.uint8) * 255)[1].tobytes()


def decode_mask(png: bytes) -> Bools:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)) > 0


class Photos:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._decoded: TTLCache[str, images.Photo] = TTLCache(
            DECODED_BYTES, CACHED_S, getsizeof=lambda it: it.rgb.nbytes
        )
        self._derived: TTLCache[str, bytes] = TTLCache(DERIVED_BYTES, CACHED_S, getsizeof=len)
        self._caches = threading.Lock()

    def add(self, data: bytes, origin: Path | None = None) -> tuple[str, images.Photo]:
        """Stores a photo, and gives its key. Raises UnreadableError before it stores anything."""
        key = key_of(data)
        photo = self._decode(key, data, stored=False)
        self.store.keep(original_key(key), data, origin)
        return key, photo

    def original(self, key: str) -> bytes:
        data = self.store.get(original_key(key))
        if data is None or key_of(data) != key:
            fault = "missing" if data is None else "damaged"
            raise LostPhotoError(key, f"{original_key(key)} is {fault} in the photo store {self.store.name}.")
        return data

    def rgb(self, key: str) -> Pixels:
        with self._caches:
            photo = self._decoded.get(key)
        return (photo or self._decode(key, self.original(key), stored=True)).rgb

    def get(self, name: str, compute: Callable[[], bytes]) -> bytes:
        """Something derived, computed only if neither memory nor the store has it. Its name starts with the key."""
        with self._caches:
            data = self._derived.get(name)
        if data is None:
            data = _verified(self.store.get(f"{_derived_folder(name)}/{name}") or b"")
        if data is None:
            data = compute()
            self.store.put(f"{_derived_folder(name)}/{name}", data + _checksum(data))
        with self._caches:
            self._derived[name] = data
        return data

    def remove(self, key: str, *, keep_preview: bool = False) -> None:
        """Removes the photo and all that was derived from it."""
        derived = [name for name in self.store.keys(_derived_folder(key)) if f"/{key}" in name]
        previews = [unblurred_preview_key(key), *([] if keep_preview else [preview_key(key)])]
        for name in (*previews, original_key(key), *derived):
            self.store.delete(name)
        with self._caches:
            for cache in (self._decoded, self._derived):
                for name in [name for name in cache if name.startswith(key)]:
                    cache.pop(name, None)

    def _decode(self, key: str, data: bytes, *, stored: bool) -> images.Photo:
        photo = images.decode(data, stored=stored)
        with self._caches:
            self._decoded[key] = photo
        return photo
