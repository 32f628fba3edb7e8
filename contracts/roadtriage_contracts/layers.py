"""The city's own files, in the form in which streets leaves them in the photo store for every service to read."""

import io
import json
from dataclasses import fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.errors import LostFileError
from roadtriage_core.geo import to_lat_lon

if TYPE_CHECKING:
    from roadtriage_core.geo.districts import Districts
    from roadtriage_core.geo.network import Network

MAX_FILE_BYTES = 250_000_000
Arrays = dict[str, Any]


class LayerKind(StrEnum):
    STREETS = "streets"
    DISTRICTS = "districts"
    ROADS = "roads"
    """Lines that need no names. While there is one, it gives the ranking its classes and traffic instead of streets."""
    ACCIDENTS = "accidents"
    """`xyz_m` of each."""


def pack(arrays: Arrays) -> bytes:
    """Lists of text are kept as JSON, since an array would pad each to the longest."""
    as_arrays = {
        name: np.frombuffer(json.dumps(it).encode(), np.uint8) if isinstance(it, list) else it
        for name, it in arrays.items()
    }
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **as_arrays)
    return packed.getvalue()


def unpack(data: bytes) -> Arrays:
    try:
        stored = dict(np.load(io.BytesIO(data)))
    except (EOFError, ValueError, BadZipFile) as error:
        raise LostFileError("The layer's file is missing or damaged.") from error
    return {name: json.loads(it.tobytes()) if it.dtype == np.uint8 else it for name, it in stored.items()}


def network_arrays(network: "Network") -> Arrays:
    return {field.name: getattr(network, field.name) for field in fields(network)}


def open_network(arrays: Arrays) -> "Network":
    from roadtriage_core.geo.network import Network

    return Network(**(_joined(arrays) if "start_m" in arrays else arrays))


def open_districts(arrays: Arrays) -> "Districts":
    import shapely

    from roadtriage_core.geo.districts import Districts

    return Districts(arrays["names"], shapely.from_wkb(arrays["shapes_wkb"]))


def _joined(pieces: dict[str, Floats]) -> Arrays:
    """Release 6991b9d stored roads as straight pieces, each with the index of its road."""
    roads, counts = np.unique(pieces["road"].astype(int), return_counts=True)
    xyz_m = np.insert(pieces["start_m"], counts.cumsum(), pieces["end_m"][counts.cumsum() - 1], axis=0)
    return {
        "lon_lat": to_lat_lon(xyz_m)[:, ::-1],
        "point_counts": counts + 1,
        "ids": [str(road) for road in roads],
        "street": np.zeros(len(roads), int),
        "names": [""],
        "road_classes": pieces["road_class"][roads].tolist(),
        "vehicles_per_day": pieces["vehicles_per_day"][roads],
        "width_m": np.zeros(len(roads)),
        "ranges": np.zeros((len(roads), 4), int),
    }
