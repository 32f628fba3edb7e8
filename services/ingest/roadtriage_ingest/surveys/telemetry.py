"""Reads a track file of any kind."""

from pathlib import Path
from zoneinfo import ZoneInfo

from roadtriage_core.errors import UnreadableError
from roadtriage_ingest.surveys.files import MAX_TRACK_BYTES
from roadtriage_ingest.surveys.gpx import read_gpx
from roadtriage_ingest.surveys.nmea import RMC, read_nmea
from roadtriage_ingest.surveys.srt import read_srt
from roadtriage_ingest.surveys.track import Track, timed_track


def read_track(name: str, data: bytes, zone: ZoneInfo) -> Track:
    """`zone` is that of a drone's clock."""
    try:
        if len(data) > MAX_TRACK_BYTES:
            raise UnreadableError(f"It is larger than the limit of {MAX_TRACK_BYTES // 10**6} MB.")
        if Path(name).suffix.lower() == ".gpx" or b"<gpx" in data[:2000]:
            return read_gpx(data)
        if RMC.search(data):
            fixes = {it.at: (it.lat, it.lon) for it in read_nmea(data) if it.at}
            if len(fixes) < 2:
                raise UnreadableError("Its NMEA sentences hold no positions, so the receiver had no fix.")
            return timed_track(fixes)
        return read_srt(data.decode(errors="replace"), zone)
    except UnreadableError as error:
        raise UnreadableError(f"The track {name} cannot be used. {error}") from error
