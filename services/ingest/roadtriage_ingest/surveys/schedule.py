"""Matches a video's clock to its track's, and chooses the moments at which to take frames."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from scipy.ndimage import median_filter

from roadtriage_core.errors import UnreadableError
from roadtriage_ingest.surveys.track import GRACE_S, Track

STEP_S = 0.2
STEADY_S = 9
"""A median over this long leaves driving and stopping as they are, and removes most of a parked receiver's wander."""
MAX_SPEED_M_S = 70


@dataclass(frozen=True)
class Schedule:
    times_s: list[float]
    """On the video's clock."""
    track_offset_s: float
    """The track's time at the video's first frame."""
    start: datetime | None
    notes: list[str]


def schedule(track: Track, duration_s: float, start: datetime | None, spacing_m: float, *, paired: bool) -> Schedule:
    """`start` is when the video began, if known. `paired` says that the track is named after the video."""
    notes, offset_s = [], 0.0
    if track.on_video_clock:
        start = track.start or start
    elif start and track.start:
        offset_s = (start - track.start).total_seconds()
    elif paired or track.times_s[-1] <= 1.1 * duration_s + GRACE_S:
        start = track.start
        notes.append("The video does not record when it began, so it is taken to begin with its track.")
    else:
        raise UnreadableError(
            f"The video does not record when it began, and its track is longer ({_extent(track)}). Give its start time."
        )
    spans_s = [(first - offset_s, last - offset_s) for first, last in track.spans_s()]
    covered = [(max(first, 0), min(last, duration_s)) for first, last in spans_s if first < duration_s and last > 0]
    if not covered:
        raise UnreadableError(_uncovered(track, duration_s, start))
    if duration_s - (covered_s := sum(last - first for first, last in covered)) > GRACE_S:
        notes.append(
            f"The track does not cover the whole video: only {_clock(covered_s)} of {_clock(duration_s)}, between "
            f"{_clock(covered[0][0])} and {_clock(covered[-1][1])}. The rest gives no frames."
        )
    times_s = [
        time_s - offset_s
        for first, last in covered
        for time_s in by_distance(track, first + offset_s, last + offset_s, spacing_m)
    ]
    return Schedule(times_s, offset_s, start, notes)


def by_distance(track: Track, first_s: float, last_s: float, spacing_m: float) -> list[float]:
    """Each time is when the camera has come `spacing_m` from the last, in a straight line: jitter does not add up."""
    grid_s = np.linspace(first_s, last_s, 1 + math.ceil((last_s - first_s) / STEP_S))
    path_m = median_filter(track.xyz_m(grid_s), (round(STEADY_S / STEP_S) | 1, 1), mode="nearest")
    times_s, anchor_m = [first_s], path_m[0]
    for step in range(1, len(grid_s)):
        (earlier_s, now_s), (before_m, here_m) = grid_s[step - 1 : step + 1], path_m[step - 1 : step + 1]
        if math.dist(before_m, here_m) > MAX_SPEED_M_S * STEP_S:  # The receiver jumped; the camera did not.
            anchor_m = here_m
        while (reach_m := math.dist(anchor_m, here_m)) >= spacing_m:
            short_m = math.dist(anchor_m, before_m)
            share = (spacing_m - short_m) / (reach_m - short_m)
            earlier_s += share * (now_s - earlier_s)
            anchor_m = before_m = before_m + share * (here_m - before_m)
            times_s.append(float(earlier_s))
    return times_s


def _uncovered(track: Track, duration_s: float, start: datetime | None) -> str:
    if track.on_video_clock or start is None:
        return f"The track does not cover the video: it has no positions in the video's {_clock(duration_s)}."
    return (
        f"The track does not cover the video. The video runs {_between(start, duration_s)}, and the track "
        f"{_extent(track)}. If the camera's clock is wrong or in local time, give the video's true start time."
    )


def _extent(track: Track) -> str:
    assert track.start
    return _between(track.start, float(track.times_s[-1]))


def _between(start: datetime, duration_s: float) -> str:
    return f"from {start:%Y-%m-%d %H:%M:%S} to {start + timedelta(seconds=duration_s):%Y-%m-%d %H:%M:%S} UTC"


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
