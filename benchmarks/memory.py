"""The peak memory of one run on many photos."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.workloads import command, distinct_photos, locate

PHOTOS = 10_000


def run(data: Path) -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        cost = command(
            "run", locate(distinct_photos(data, PHOTOS, folder), folder / "all.csv"), "--out", folder / "out"
        )
    return [
        (f"`run` on {PHOTOS:,} photos: peak memory", f"{cost.peak_mb:.0f} MB", "1 GB"),
        ("the same: photos a second, with start-up", f"{PHOTOS / cost.wall_s:.1f}", "15"),
    ]
