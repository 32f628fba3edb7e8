"""A survey's files and choices. Every run reads this module, so it imports nothing heavy."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from roadtriage_core.mount import Mount

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts")
TRACK_SUFFIXES = (".srt", ".gpx", ".nmea", ".nma", ".gps")  # Subtitles come first, since they share the video's clock.
MAX_TRACK_BYTES = 50_000_000
DEFAULT_SPACING_M, MIN_SPACING_M, MAX_SPACING_M = 5.0, 0.5, 1000.0
_CHAPTER = re.compile(r"(G[HXSP])(\d\d)(\d{4})", re.IGNORECASE)


@dataclass(frozen=True)
class VideoOptions:
    track: Path | None = None
    """For every video. Without it, each has a track of its own name beside it."""
    spacing_m: float = DEFAULT_SPACING_M
    start: datetime | None = None
    mount: Mount = field(default_factory=Mount)


def track_beside(video: Path) -> Path | None:
    names = (video.with_suffix(spelt) for suffix in TRACK_SUFFIXES for spelt in (suffix, suffix.upper()))
    return next((path for path in names if path.is_file()), None)


def earlier_chapters(name: str) -> list[str]:
    """The stems of the files that a GoPro wrote before this one in one recording, which may all bear its start."""
    if not (found := _CHAPTER.fullmatch(Path(name).stem)):
        return []
    kind, chapter, recording = found[1].upper(), int(found[2]), found[3]
    first = [f"GOPR{recording}"] if kind == "GP" else []  # Up to the HERO5, the second file is chapter 1.
    return [*first, *(f"{kind}{number:02}{recording}" for number in range(1, chapter))]
