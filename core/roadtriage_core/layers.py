"""Roads and accidents, as the console leaves them in the photo store for prioritise."""

import io
from enum import StrEnum

import numpy as np

from roadtriage_core.arrays import Floats

PIECE_M = 50.0
"""Roads are cut into straight pieces of at most this length, so that the nearest is found by its middle."""

Arrays = dict[str, Floats]


class LayerKind(StrEnum):
    ROADS = "roads"
    """`start_m` and `end_m` of each piece, and its `road`: an index into `road_class` and `vehicles_per_day`."""
    ACCIDENTS = "accidents"
    """`xyz_m` of each."""


def pack(arrays: Arrays) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getvalue()


def unpack(data: bytes) -> Arrays:
    return dict(np.load(io.BytesIO(data)))
