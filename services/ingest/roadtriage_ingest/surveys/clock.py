"""Finds a video's true start when its camera may have written local time as UTC."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.errors import UnreadableError
from roadtriage_ingest.surveys.track import Track
from roadtriage_ingest.surveys.video import Video

MOMENTS, APART_S, SMALL_WH = 30, 0.25, (160, 90)
MIN_AGREEMENT, MIN_LEAD = 0.6, 0.2
SUN_HOURS = (-1.5, 2.5)  # How far clocks are from the sun's time, nearly everywhere.


def true_start(video: Video, stamp: datetime, track: Track, zone: ZoneInfo) -> datetime:
    """Where a shift by a time zone puts the video on the track, the picture must move as the vehicle does."""
    assert track.start
    offsets_s = {stamp - shift: (stamp - shift - track.start).total_seconds() for shift in _shifts(stamp, track, zone)}
    starts = [start for start, offset_s in offsets_s.items() if _covers(track, offset_s, video.duration_s)]
    if starts in ([], [stamp]):
        return stamp
    times_s = np.linspace(1, video.duration_s - 1, min(MOMENTS, max(0, int(video.duration_s) - 2)))
    motion = _motion(video, times_s)
    agreement = {start: _correlation(motion, track.speeds_m_s(times_s + offsets_s[start])) for start in starts}
    best, second, *_ = [*sorted(agreement.values(), reverse=True), 0.0]
    if best < MIN_AGREEMENT or best - second < MIN_LEAD:
        times = " or ".join(f"{start:%Y-%m-%d %H:%M:%S} UTC" for start in sorted(starts))
        raise UnreadableError(
            f"The camera's clock says {stamp:%H:%M:%S}, which may be local time. The track covers a start at {times}, "
            "but the video's motion does not confirm one. Give the video's true start time."
        )
    return max(starts, key=agreement.__getitem__)


def _shifts(stamp: datetime, track: Track, zone: ZoneInfo) -> set[timedelta]:
    """No shift, and the city's own. While that has not been chosen, any that clocks at this longitude may have."""
    if zone.key != "UTC":
        return {timedelta(), stamp.astimezone(zone).utcoffset() or timedelta()}
    earliest, latest = track.lat_lon[0, 1] / 15 + np.array(SUN_HOURS)
    return {timedelta(), *(timedelta(hours=hours) for hours in range(-12, 15) if earliest <= hours <= latest)}


def _covers(track: Track, offset_s: float, duration_s: float) -> bool:
    overlaps_s = (min(last, offset_s + duration_s) - max(first, offset_s) for first, last in track.spans_s())
    return sum(max(overlap_s, 0) for overlap_s in overlaps_s) >= duration_s / 2


def _motion(video: Video, times_s: Floats) -> Floats:
    pairs_s = np.add.outer(times_s, [0, APART_S]).ravel().tolist()
    small = np.array(
        [cv2.resize(bgr, SMALL_WH, interpolation=cv2.INTER_AREA) for _, _, bgr in video.frames(pairs_s)], int
    )
    return np.array([np.abs(one - other).mean() for one, other in zip(small[::2], small[1::2], strict=True)])


def _correlation(motion: Floats, speeds_m_s: Floats) -> float:
    """The picture's change levels off with speed. A steady drive says nothing."""
    if len(motion) < MOMENTS / 4 or speeds_m_s.std() < 1 or not motion.std():
        return 0.0
    return float(np.corrcoef(motion, np.sqrt(speeds_m_s))[0, 1])
