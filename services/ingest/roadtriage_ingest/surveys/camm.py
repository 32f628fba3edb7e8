"""Reads the GPS fix in one sample of Google's Camera Motion Metadata, CAMM."""

import struct
from datetime import UTC, datetime, timedelta

from roadtriage_ingest.surveys.track import Fix

GPS_HEADERS = MINIMAL_GPS, FULL_GPS = b"\0\0\5\0", b"\0\0\6\0"
FIX_2D = 2
_GPS_EPOCH = datetime(1980, 1, 6, tzinfo=UTC) - timedelta(seconds=18)  # With the leap seconds up to 2017.


def read_camm(sample: bytes, start_s: float, _duration_s: float) -> list[Fix]:
    if sample.startswith(MINIMAL_GPS):
        lat, lon = struct.unpack_from("<dd", sample, 4)
        return [Fix(start_s, lat, lon, None)]
    seconds, fix, lat, lon = struct.unpack_from("<didd", sample, 4)
    at = _GPS_EPOCH + timedelta(seconds=seconds)
    if at > datetime.now(UTC) + timedelta(days=1):  # Many cameras count from 1970, against the specification.
        at = datetime.fromtimestamp(seconds, UTC)
    return [Fix(start_s, lat, lon, at)] if fix >= FIX_2D else []
