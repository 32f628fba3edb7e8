"""One video with its track, as a lazy series of submissions."""

import hashlib
from collections.abc import Callable, Container, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import PurePath
from typing import BinaryIO
from zoneinfo import ZoneInfo

from roadtriage_core.arrays import Pixels
from roadtriage_core.damage import Asset
from roadtriage_core.errors import UnreadableError
from roadtriage_core.geo.camera import Camera, focal_share
from roadtriage_core.ids import short_id
from roadtriage_core.mount import Mount
from roadtriage_ingest.drone_tags import checked_camera
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.surveys.clock import true_start
from roadtriage_ingest.surveys.embedded import embedded_track
from roadtriage_ingest.surveys.files import earlier_chapters
from roadtriage_ingest.surveys.schedule import schedule
from roadtriage_ingest.surveys.telemetry import read_track
from roadtriage_ingest.surveys.track import Lens, Track
from roadtriage_ingest.surveys.video import Video, encode, open_video

MAX_DELAY_S = 1.0
NO_TRACK = "The video has no track, and no GPS of its own. Give it a GPX, NMEA or SRT file of the same name."


@dataclass(frozen=True)
class Footage:
    name: str
    open: Callable[[], AbstractContextManager[BinaryIO]]
    digest: str
    """SHA-256 of the video."""
    track_name: str
    track: bytes
    """Empty to use the GPS inside the video."""
    asset: Asset
    spacing_m: float
    start: datetime | None
    """Given by a person; it wins over the camera's clock."""
    mount: Mount
    earlier: Callable[[], list[tuple[datetime | None, float]]] = list
    """Gives the stamp and the length in seconds of each earlier chapter that is at hand."""


class Survey:
    def __init__(self, footage: Footage, zone: ZoneInfo) -> None:
        """Decodes no frame. Raises UnreadableError if the video or the track cannot be used."""
        with footage.open() as file:
            own = None if footage.track and footage.start else embedded_track(file)
        track = read_track(footage.track_name, footage.track, zone) if footage.track else own
        if track is None:
            raise UnreadableError(NO_TRACK)
        self._footage, self._track = footage, track
        paired = PurePath(footage.name).stem.lower() == PurePath(footage.track_name).stem.lower()
        with footage.open() as file, open_video(file) as video:
            start = footage.start or (own and own.start) or _by_camera_clock(footage, video, track, zone)
            self._schedule = schedule(track, video.duration_s, start, footage.spacing_m, paired=paired)
        track_digest = hashlib.sha256(footage.track).hexdigest()
        self.key = short_id("v", footage.digest, track_digest, footage.asset, self._schedule.track_offset_s)
        self.notes = self._schedule.notes
        self.frame_ids = {time_s: short_id("r", self.key, round(time_s, 3)) for time_s in self._schedule.times_s}

    def frames(self, done: Container[str] = ()) -> Iterator[Submission]:
        """Leaves out those whose ids are `done`. Raises UnreadableError where the video breaks off."""
        missing_s = {time_s for time_s, frame_id in self.frame_ids.items() if frame_id not in done}
        # A slow video has fewer frames than asked, so the one before a missing one may be the very same.
        wanted_s = sorted(missing_s | {before for before, time_s in pairwise(self.frame_ids) if time_s in missing_s})
        with self._footage.open() as file, open_video(file) as video:
            last_s = None
            for planned_s, time_s, bgr in video.frames(wanted_s):
                if planned_s in missing_s and time_s != last_s and time_s - planned_s <= MAX_DELAY_S:
                    yield self._submission(self.frame_ids[planned_s], time_s, bgr)
                last_s = time_s

    def _submission(self, frame_id: str, time_s: float, bgr: Pixels) -> Submission:
        on_track_s, start = time_s + self._schedule.track_offset_s, self._schedule.start
        (lat, lon), lens = self._track.position(on_track_s), self._track.lens(on_track_s)
        return Submission(
            f"{self._footage.name}#t={time_s:.2f}",
            photo=encode(bgr),
            sender_id=frame_id,
            lat=lat,
            lon=lon,
            accuracy_m=self._track.accuracy_m,
            taken_at=start and start + timedelta(seconds=time_s),
            camera=lens and _camera(lens, (bgr.shape[1], bgr.shape[0])),
            mount=None if lens else replace(self._footage.mount, heading_deg=self._track.heading_deg(on_track_s)),
            survey=self.key,
        )


def _by_camera_clock(footage: Footage, video: Video, track: Track, zone: ZoneInfo) -> datetime | None:
    if (stamp := video.start) is None or track.on_video_clock:
        return stamp
    earlier, needed = footage.earlier(), earlier_chapters(footage.name)
    if len(earlier) < len(needed):
        raise UnreadableError(
            f"The video is a later chapter of a GoPro recording, so its clock may give the start of {needed[0]}. "
            "Give its own start time, or keep the chapters in one folder."
        )
    stamp += timedelta(seconds=sum(duration_s for start, duration_s in earlier if start == stamp))
    return stamp if video.knows_its_zone else true_start(video, stamp, track, zone)


def _camera(lens: Lens, size_wh: tuple[int, int]) -> Camera:
    focal = lens.equivalent_mm and focal_share(lens.equivalent_mm, size_wh)
    return checked_camera(lens.height_m, lens.yaw_deg, lens.pitch_deg, lens.roll_deg, focal)
