"""Speed and memory of video and drone surveys, and the shipped detector on a flight over real pavement."""

import json
import math
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.simulation import Ground, Shot, drone_photo, east_north_m, gpx, write_video
from benchmarks.workloads import command
from roadtriage_core.arrays import Floats
from roadtriage_core.imaging import images

START = datetime(2024, 5, 1, 10, tzinfo=UTC)
SPEED_M_S, RATE = 50 / 3.6, 30
PATCH_M, PATCH_PX = 4, 512


def run(data: Path) -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name:
        return [*video(data, Path(name), (10, 100)), *drone(data, Path(name), 5)]


def video(data: Path, folder: Path, lengths_s: tuple[int, int]) -> list[tuple[str, str, str]]:
    """Two lengths, whose difference leaves the start-up out."""
    costs = []
    for length_s in lengths_s:
        ground, _ = _pavement(data, 2, math.ceil((length_s * SPEED_M_S + 40) / PATCH_M))
        shots = (
            Shot(n / RATE * SPEED_M_S, -4, 1.5, pitch_deg=-8, size_wh=(1920, 1080)) for n in range(length_s * RATE)
        )
        path = folder / f"{length_s}.mp4"
        write_video(path, map(ground.seen, shots), RATE, START, preset="superfast", b="16M")
        path.with_suffix(".gpx").write_bytes(gpx([(n, n * SPEED_M_S, -4) for n in range(length_s + 1)], START))
        costs.append(command("run", path, "--out", folder / "out"))
    (short, long), added_s = costs, lengths_s[1] - lengths_s[0]
    speed = f"{lengths_s[1] / long.wall_s:.1f}x real time, start-up included"
    cpu = f"{(long.cpu_s - short.cpu_s) / added_s:.2f} core-seconds for each further second"
    memory = ", ".join(f"{it.peak_mb:.0f} MB for {length_s} s" for it, length_s in zip(costs, lengths_s, strict=True))
    return [
        ("1080p video at 50 km/h, a frame every 5 m", f"{speed}; {cpu}", "4x real time"),
        ("Peak memory for that video", memory, "1 GB"),
    ]


def drone(data: Path, folder: Path, count: int) -> list[tuple[str, str, str]]:
    """Every pixel of these frames is pavement, so no tile is skipped."""
    ground, truth_m = _pavement(data, 11, 8 + 3 * count)
    paths = [folder / f"{n}.jpg" for n in range(count)]
    for n, path in enumerate(paths):
        shot = Shot(16 + 11 * n, -22, 27, yaw_deg=90 + 2 * (-1) ** n, size_wh=(5472, 3648))
        path.write_bytes(drone_photo(ground.seen(shot), shot))
    one, all_of_them = (command("run", *frames, "--out", folder / "out") for frames in (paths[:1], paths))
    wall_s, cpu_s = ((all_of_them[i] - one[i]) / (count - 1) for i in (0, 1))
    features = json.loads((folder / "out" / "defects.geojson").read_text())["features"]
    found_m = np.array([east_north_m(*it["geometry"]["coordinates"][::-1]) for it in features]).reshape(-1, 2)
    near = (np.linalg.norm(truth_m[:, None] - found_m, axis=2) < 0.5).sum(axis=1)
    sightings = sum(len(it["properties"]["report_ids"]) for it in features)
    frame = f"{wall_s:.1f} s ({cpu_s:.1f} core-seconds); {one.wall_s:.1f} s for a whole run on one"
    return [
        ("A 20 megapixel drone frame", f"{frame}; {all_of_them.peak_mb:.0f} MB", "2 s"),
        (
            "Flight over real pavement",
            f"{sightings} sightings give {len(features)} defects; {(near == 1).sum()} labelled boxes have one "
            f"within 0.5 m, and {(near > 1).sum()} have several",
            "each once",
        ),
    ]


def _pavement(data: Path, rows: int, columns: int) -> tuple[Ground, Floats]:
    """Validation photos laid side by side, mirrored anew each time they run out; and their boxes' centres."""
    paths = sorted((data / "damage/images/val").glob("China_Drone_*"))
    rgb, centres_m = np.zeros((rows * PATCH_PX, columns * PATCH_PX, 3), np.uint8), []
    for index, (column, row) in enumerate(np.ndindex(columns, rows)):
        lap, path = index // len(paths), paths[index % len(paths)]
        flips_xy = np.array([lap % 2, lap // 2 % 2])
        patch = cv2.resize(images.decode(path.read_bytes()).rgb, (PATCH_PX, PATCH_PX))
        patch = patch[:: 1 - 2 * flips_xy[1], :: 1 - 2 * flips_xy[0]]
        rgb[row * PATCH_PX : (row + 1) * PATCH_PX, column * PATCH_PX : (column + 1) * PATCH_PX] = patch
        for line in (data / "damage/labels/val" / f"{path.stem}.txt").read_text().splitlines():
            x, y = np.abs(flips_xy - np.array(line.split()[1:3], float))
            centres_m.append(((column + x) * PATCH_M, -(row + y) * PATCH_M))
    return Ground(rgb, PATCH_M / PATCH_PX), np.array(centres_m)
