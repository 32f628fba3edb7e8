"""A survey's files and choices. Every run reads this module, so it imports nothing heavy."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts")
TRACK_SUFFIXES = (".srt", ".gpx")  # Subtitles come first, since they share the video's clock.
MAX_TRACK_BYTES = 50_000_000
DEFAULT_SPACING_M, MIN_SPACING_M, MAX_SPACING_M = 5.0, 0.5, 1000.0


@dataclass(frozen=True)
class VideoOptions:
    track: Path | None = None
    """For every video. Without it, each has a track of its own name beside it."""
    spacing_m: float = DEFAULT_SPACING_M
    start: datetime | None = None


def track_beside(video: Path) -> Path | None:
    names = (video.with_suffix(spelt) for suffix in TRACK_SUFFIXES for spelt in (suffix, suffix.upper()))
    return next((path for path in names if path.is_file()), None)
