"""Where a camera was over time, whichever file said so."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roadtriage_core import geo
from roadtriage_core.arrays import Floats
from roadtriage_core.geo import camera

MAX_GAP_S, MAX_GAP_M = 30, 50
"""Between two fixes further apart than both of these, the position is unknown. Loggers pause while they stand."""
GRACE_S = 2.0
HEADING_BASE_M, HEADING_SPANS_S = 10.0, 2.0 ** np.arange(9)


class Fix(NamedTuple):
    time_s: float
    lat: float
    lon: float
    at: datetime | None
    """By the satellites' clock."""


class Lens(NamedTuple):
    """What a drone noted about its camera at one fix."""

    height_m: float | None
    yaw_deg: float | None
    pitch_deg: float | None
    roll_deg: float | None
    equivalent_mm: float | None


@dataclass(frozen=True)
class Track:
    times_s: Floats
    """Rising. They count from `start`."""
    lat_lon: Floats
    start: datetime | None
    lenses: Sequence[Lens] | None = None
    """Given by a drone's subtitles."""
    accuracy_m: float | None = None
    embedded: bool = False

    @property
    def on_video_clock(self) -> bool:
        return self.embedded or bool(self.lenses)

    @cached_property
    def _xyz_m(self) -> Floats:
        return geo.to_metres(self.lat_lon).T.copy()

    def xyz_m(self, times_s: Floats | float) -> Floats:
        return np.stack([np.interp(times_s, self.times_s, axis) for axis in self._xyz_m], axis=-1)

    def position(self, time_s: float) -> tuple[float, float]:
        lat, lon = geo.to_lat_lon(self.xyz_m(time_s)).round(7).tolist()
        return lat, lon

    def heading_deg(self, time_s: float) -> float | None:
        """Where the vehicle points: from where it last was some metres back to where it next is some metres on."""
        offsets_s = HEADING_SPANS_S[:, None] * [-1, 1]
        here_m, ends_m = self.xyz_m(time_s), self.xyz_m(time_s + offsets_s)
        far = np.linalg.norm(ends_m - here_m, axis=-1).sum(axis=1) >= HEADING_BASE_M
        if not far.any():
            return None
        back, on = (self.position(time_s + offset_s) for offset_s in offsets_s[far.argmax()])
        return round((90 - math.degrees(cmath.phase(camera.offset_m(back, *on)))) % 360, 1)

    def speeds_m_s(self, times_s: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self.xyz_m(times_s + 1) - self.xyz_m(times_s - 1), axis=-1) / 2)

    def lens(self, time_s: float) -> Lens | None:
        return self.lenses[max(0, int(self.times_s.searchsorted(time_s, "right")) - 1)] if self.lenses else None

    def spans_s(self) -> list[tuple[float, float]]:
        """The stretches of time in which the position is known."""
        steps_m = np.linalg.norm(np.diff(self._xyz_m), axis=0)
        gaps = np.flatnonzero((np.diff(self.times_s) > MAX_GAP_S) & (steps_m > MAX_GAP_M))
        starts, ends = self.times_s[np.r_[0, gaps + 1]], self.times_s[np.r_[gaps, -1]]
        return [(start, end) for start, end in zip(starts.tolist(), ends.tolist(), strict=True) if end > start]


def timed_track(lat_lon_at: Mapping[datetime, tuple[float, float]]) -> Track:
    times = sorted(lat_lon_at)
    times_s = np.array([(time - times[0]).total_seconds() for time in times])
    return Track(times_s, np.array([lat_lon_at[time] for time in times]), times[0])
