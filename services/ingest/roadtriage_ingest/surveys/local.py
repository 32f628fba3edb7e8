"""Videos among the inputs of a run."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from roadtriage_core.damage import Asset
from roadtriage_core.errors import UnreadableError
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.surveys.files import MAX_TRACK_BYTES, VideoOptions, earlier_chapters, track_beside
from roadtriage_ingest.surveys.survey import Footage, Survey
from roadtriage_ingest.surveys.video import open_video


@dataclass(frozen=True)
class LocalVideo:
    """Its frames are decoded only as `submissions` is read. A fault in it costs one unreadable line."""

    submissions: Iterator[Submission]
    count: int
    notes: list[str]


def open_local(
    source: str, path: Path, asset: Asset, options: VideoOptions, zone: ZoneInfo, done: Mapping[str, str]
) -> LocalVideo:
    """`done` has the source of each frame that is a report already, by its id."""
    try:
        survey = Survey(_footage(source, path, asset, options), zone)
    except UnreadableError as error:
        return LocalVideo(iter([Submission(source, error=str(error))]), 1, [str(error)])
    return LocalVideo(_frames(source, survey, done), len(survey.frame_ids), survey.notes)


def _footage(source: str, path: Path, asset: Asset, options: VideoOptions) -> Footage:
    track, data = options.track or track_beside(path), b""
    try:
        if track:
            with track.open("rb") as file:
                data = file.read(MAX_TRACK_BYTES + 1)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UnreadableError(f"The file {error.filename!r} cannot be opened ({error.strerror}).") from error
    track_name = track.name.encode(errors="replace").decode() if track else ""
    chosen = asset, options.spacing_m, options.start, options.mount
    return Footage(source, lambda: path.open("rb"), digest, track_name, data, *chosen, lambda: list(_earlier(path)))


def _earlier(path: Path) -> Iterator[tuple[datetime | None, float]]:
    stems = earlier_chapters(path.name)
    for other in path.parent.glob(f"*{path.suffix}") if stems else ():
        if other.stem.upper() in stems:
            with other.open("rb") as file, open_video(file) as video:
                yield video.start, video.duration_s


def _frames(source: str, survey: Survey, done: Mapping[str, str]) -> Iterator[Submission]:
    for frame_id in filter(done.__contains__, survey.frame_ids.values()):
        yield Submission(f"{source}#{done[frame_id].rpartition('#')[2]}", sender_id=frame_id, stored=True)
    try:
        yield from survey.frames(done)
    except (UnreadableError, OSError) as error:
        yield Submission(source, error=str(error))
