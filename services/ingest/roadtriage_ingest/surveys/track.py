"""Where a camera was over time, whichever file said so."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roadtriage_core import geo
from roadtriage_core.arrays import Floats

MAX_GAP_S, MAX_GAP_M = 30, 50
"""Between two fixes further apart than both of these, the position is unknown. Loggers pause while they stand."""
GRACE_S = 2.0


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
    """Given by a drone's subtitles, whose times are the video's own."""
    accuracy_m: float | None = None

    @cached_property
    def _xyz_m(self) -> Floats:
        return geo.to_metres(self.lat_lon).T.copy()

    def xyz_m(self, times_s: Floats | float) -> Floats:
        return np.stack([np.interp(times_s, self.times_s, axis) for axis in self._xyz_m], axis=-1)

    def position(self, time_s: float) -> tuple[float, float]:
        lat, lon = geo.to_lat_lon(self.xyz_m(time_s)).round(7).tolist()
        return lat, lon

    def lens(self, time_s: float) -> Lens | None:
        return self.lenses[max(0, int(self.times_s.searchsorted(time_s, "right")) - 1)] if self.lenses else None

    def spans_s(self) -> list[tuple[float, float]]:
        """The stretches of time in which the position is known."""
        steps_m = np.linalg.norm(np.diff(self._xyz_m), axis=0)
        gaps = np.flatnonzero((np.diff(self.times_s) > MAX_GAP_S) & (steps_m > MAX_GAP_M))
        starts, ends = self.times_s[np.r_[0, gaps + 1]], self.times_s[np.r_[gaps, -1]]
        return [(start, end) for start, end in zip(starts.tolist(), ends.tolist(), strict=True) if end > start]
