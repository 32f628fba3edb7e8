"""Reads the GPS fixes in one sample of GoPro's metadata format, GPMF."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np

from roadtriage_ingest.surveys.track import Fix

_HEADER = struct.Struct(">4scBH")  # The key, the type, the size of one value, and their number.
_GPS5 = np.dtype([("lat", ">i4"), ("lon", ">i4"), ("rest", "V12")])
_GPS9 = np.dtype([*_GPS5.descr, ("days", ">i4"), ("ms", ">i4"), ("dop", ">u2"), ("fix", ">u2")])
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
FIX_2D = 2
MAX_DOP_PERCENT = 1000


def read_gpmf(sample: bytes, start_s: float, duration_s: float) -> list[Fix]:
    """The fixes are spread evenly over the sample's time. Those from before the receiver had locked are left out."""
    devices = (body for key, body in _entries(sample) if key == b"DEVC")
    streams = [dict(_entries(body)) for device in devices for key, body in _entries(device) if key == b"STRM"]
    for key, shape in ((b"GPS9", _GPS9), (b"GPS5", _GPS5)):  # The first is the newer, from the HERO11 on.
        for stream in (it for it in streams if key in it and b"SCAL" in it):
            rows = np.frombuffer(stream[key], shape)
            scale = int.from_bytes(stream[b"SCAL"][:4]) or 1
            offsets_s = np.linspace(0, duration_s, len(rows), endpoint=False).tolist()
            return [
                Fix(start_s + offset_s, int(row["lat"]) / scale, int(row["lon"]) / scale, at)
                for offset_s, row in zip(offsets_s, rows, strict=True)
                if (at := _own_time(row) if key == b"GPS9" else _stream_time(stream, offset_s))
            ]
    return []


def _own_time(row: np.void) -> datetime | None:
    locked = row["fix"] >= FIX_2D and row["dop"] <= MAX_DOP_PERCENT
    return _EPOCH + timedelta(days=int(row["days"]), milliseconds=int(row["ms"])) if locked else None


def _stream_time(stream: dict[bytes, bytes], offset_s: float) -> datetime | None:
    fix, dop = (int.from_bytes(stream.get(key, b"")) for key in (b"GPSF", b"GPSP"))
    if fix < FIX_2D or dop > MAX_DOP_PERCENT:
        return None
    first = datetime.strptime(stream.get(b"GPSU", b"").decode(), "%y%m%d%H%M%S.%f").replace(tzinfo=UTC)
    return first + timedelta(seconds=offset_s)


def _entries(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at + _HEADER.size <= len(data):
        key, _, size, count = _HEADER.unpack_from(data, at)
        at += _HEADER.size
        yield key, data[at : at + size * count]
        at += (size * count + 3) // 4 * 4
