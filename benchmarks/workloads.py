"""Inputs made from real photos, and a way to time the command on them."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from roadtriage_core.arrays import Floats
from roadtriage_core.geo import METRES_PER_DEGREE

PHOTOS_PER_SPOT, PHOTOS_PER_STREET = 4, 50
PHONE_WH = (4032, 3024)


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def real_photos(data: Path, count: int) -> list[Path]:
    """A seeded sample across all sources."""
    paths = sorted((data / "damage" / "images").glob("*/*.jpg"))
    return [paths[index] for index in np.random.default_rng(0).permutation(len(paths))[:count]]


def phone_photos(data: Path, count: int, folder: Path) -> list[Path]:
    """Real photos enlarged to 12 megapixels, with sensor-like noise that brings them to a phone's 3 to 4 MB."""
    noise = np.random.default_rng(0).normal(0, 4, (*PHONE_WH[::-1], 1)).astype(np.int16)
    paths = [folder / f"phone-{number}.jpg" for number in range(count)]
    for source, path in zip(real_photos(data, count), paths, strict=True):
        large = cv2.resize(np.asarray(cv2.imread(str(source))), PHONE_WH, interpolation=cv2.INTER_CUBIC)
        cv2.imwrite(str(path), (large + noise).clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 93])
    return paths


def distinct_photos(data: Path, count: int, folder: Path) -> list[Path]:
    """More photos than the data has: a different random crop of a real one for each."""
    rng, sources = np.random.default_rng(0), real_photos(data, count)
    paths = [folder / f"crop-{number}.jpg" for number in range(count)]
    for number, path in enumerate(paths):
        pixels = np.asarray(cv2.imread(str(sources[number % len(sources)])))
        top, left, bottom, right = (rng.uniform(0, 0.12, 4) * (pixels.shape[:2] * 2)).astype(int) + 1
        cv2.imwrite(str(path), pixels[top:-bottom, left:-right], [cv2.IMWRITE_JPEG_QUALITY, 85])
    return paths


def locate(photos: Sequence[Path], table: Path) -> Path:
    """Writes a table that scatters the photos over a city, each within a few metres of three others."""
    rng = np.random.default_rng(0)
    spots = rng.uniform((29.6, -95.5), (29.9, -95.2), (len(photos) // PHOTOS_PER_SPOT + 1, 2))
    spot_of = rng.permutation(len(photos)) // PHOTOS_PER_SPOT
    return _write_table(photos, spots[spot_of] + rng.normal(0, 5e-5, (len(photos), 2)), table)


def along_streets(photos: Sequence[Path], table: Path, apart_m: float) -> Path:
    """Writes a table that puts the photos at even steps along streets that lie 500 m apart."""
    streets, steps = np.divmod(np.arange(len(photos)), PHOTOS_PER_STREET)
    positions = np.column_stack([steps * apart_m, streets * 500]) / METRES_PER_DEGREE + (29.6, -95.5)
    return _write_table(photos, positions, table)


def _write_table(photos: Sequence[Path], positions: Floats, table: Path) -> Path:
    rows = (f"{path},{lat:.6f},{lon:.6f}\n" for path, (lat, lon) in zip(photos, positions, strict=True))
    table.write_text("photo,lat,lon\n" + "".join(rows))
    return table


def command(*arguments: object) -> Cost:
    """Runs `roadtriage`. The peak is read from /proc, since a child's `ru_maxrss` starts from its parent's."""
    script = (
        "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()));import roadtriage_cli.__main__"
    )
    started_s, before = time.perf_counter(), os.times()
    printed = subprocess.check_output([sys.executable, "-c", script, *map(str, arguments)], text=True)
    wall_s, after = time.perf_counter() - started_s, os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall_s, cpu_s, int(printed.partition("VmHWM:")[2].split()[0]) / 1024)
