"""The track that a camera has written into its video."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from statistics import median_low
from typing import BinaryIO

import numpy as np

from roadtriage_core.geo.position import position_problem
from roadtriage_core.times import YEARS
from roadtriage_ingest.surveys.camm import GPS_HEADERS, read_camm
from roadtriage_ingest.surveys.files import MAX_TRACK_BYTES
from roadtriage_ingest.surveys.gpmf import read_gpmf
from roadtriage_ingest.surveys.nmea import RMC, read_nmea
from roadtriage_ingest.surveys.track import Fix, Track
from roadtriage_ingest.surveys.video import open_video

_NMEA_BOXES = (b"free", b"gps ", b"udta")  # BlackVue's is a `gps ` within a `free`.
MAX_BOXES = 100
MIN_STEP_S = 0.2


def embedded_track(file: BinaryIO) -> Track | None:
    fixes: list[Fix] = []
    with open_video(file) as video:
        for sample, start_s, duration_s in video.metadata_samples():
            with suppress(ValueError, OverflowError, struct.error):  # A damaged sample costs only its own fixes.
                _extend(fixes, _reader(sample)(sample, start_s, duration_s))
    for box in () if fixes else _side_boxes(file):
        _extend(fixes, read_nmea(box))
    if len(fixes) < 2:
        return None
    starts = [it.at - timedelta(seconds=it.time_s) for it in fixes if it.at and it.at.year in YEARS]
    times_s, lat_lon = np.array([it.time_s for it in fixes]), np.array([(it.lat, it.lon) for it in fixes])
    return Track(times_s, lat_lon, median_low(starts) if starts else None, embedded=True)


def _reader(sample: bytes) -> Callable[[bytes, float, float], list[Fix]]:
    if sample.startswith(b"DEVC"):
        return read_gpmf
    return read_camm if sample[:4] in GPS_HEADERS and not RMC.search(sample) else read_nmea


def _extend(fixes: list[Fix], more: list[Fix]) -> None:
    for fix in more:
        if (not fixes or fix.time_s >= fixes[-1].time_s + MIN_STEP_S) and not position_problem(fix.lat, fix.lon, None):
            fixes.append(fix)


def _side_boxes(file: BinaryIO) -> Iterator[bytes]:
    """The top-level boxes of an MP4 file that FFmpeg passes over."""
    at, end = 0, file.seek(0, 2)
    for _ in range(MAX_BOXES):
        file.seek(at)
        size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        size = long_size if size == 1 else size
        if not 8 <= size <= end - at:
            return
        if kind in _NMEA_BOXES and size <= MAX_TRACK_BYTES:
            file.seek(at)
            yield file.read(size)
        at += size
