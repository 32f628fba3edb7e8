"""Matching simulated drives to Cambridge's streets, and the condition from the shipped models against the labels'."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely
from scipy.signal import lfilter
from scipy.stats import spearmanr

from benchmarks.workloads import command
from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.damage import ROAD_CLASSES
from roadtriage_core.geo.network import Network
from roadtriage_streets.condition import deducts
from roadtriage_streets.condition.map_matching import match_drive

DRIVES, BLOCKS, SPACING_M = 40, 30, 5.0
GPS_ERROR_M = 8.0
PHOTOS_PER_SEGMENT, SHUFFLES = 10, 10


def run(data: Path) -> list[tuple[str, str, str]]:
    streets, rows = _cambridge(data), []
    for what, axis_m, memory in (
        ("8 m in all", GPS_ERROR_M / 2**0.5, 0.0),
        ("8 m on each axis", GPS_ERROR_M, 0.0),
        ("8 m in all, which drifts over 10 s", GPS_ERROR_M / 2**0.5, 0.9),
    ):
        right = nearest = count = 0
        for seed in range(DRIVES):
            xy_m, times_s, truth = drive(streets, np.random.default_rng(seed), axis_m, memory)
            right += (match_drive(streets, xy_m, times_s).segment == truth).sum()
            nearest += (streets.nearest(xy_m, 100).segment == truth).sum()
            count += len(truth)
        measured = f"{right / count:.1%}; by the nearest street {nearest / count:.1%}"
        rows.append((f"frames on the right segment, with a GPS error of {what}", measured, "97%"))
    return [*rows, _agreement(data / "damage")]


def drive(streets: Network, random: np.random.Generator, axis_m: float, memory: float) -> tuple[Floats, Floats, Ints]:
    """A random walk at a changing speed. The frames lie between fixes that come once a second."""
    segment, end, legs = int(random.integers(len(streets))), 0, []
    for _ in range(BLOCKS):
        legs.append((segment, end))
        onward = [it for it in streets.ends_at(streets.nodes[segment, 1 - end]) if it[0] != segment]
        if not onward:
            break
        segment, end = onward[random.integers(len(onward))]
    segments = np.array([at for at, _ in legs])
    line = shapely.LineString(
        np.vstack([shapely.get_coordinates(streets.lines_m[at])[:: 1 - 2 * end] for at, end in legs])
    )
    seconds = np.arange(line.length / 4 + 2)
    fixes_m = np.cumsum(9 + 4 * np.sin(seconds / random.uniform(4, 10) + random.uniform(0, 6)))
    fixes_m -= fixes_m[0]
    errors_m = lfilter([(1 - memory**2) ** 0.5], [1, -memory], random.normal(0, axis_m, (len(seconds), 2)), axis=0)
    seen_m = shapely.get_coordinates(shapely.line_interpolate_point(line, fixes_m)) + errors_m
    frames_m = np.arange(0, line.length, SPACING_M)
    times_s = np.interp(frames_m, fixes_m, seconds)
    truth = segments[np.searchsorted(streets.length_m[segments].cumsum(), frames_m).clip(max=len(legs) - 1)]
    return np.column_stack([np.interp(times_s, seconds, axis) for axis in seen_m.T]), times_s, truth


def _cambridge(data: Path) -> Network:
    features = json.loads((data / "streets" / "cambridge_centrelines.geojson").read_text())["features"]
    lines = [
        np.array(it["geometry"]["coordinates"])[:, :2] for it in features if it["geometry"]["type"] == "LineString"
    ]
    counts, nothing = np.array([len(line) for line in lines]), np.zeros(len(lines))
    ids = [str(at) for at in range(len(lines))]
    return Network(
        np.vstack(lines), counts, ids, 0 * counts, [""], ids, nothing, nothing, np.zeros((len(lines), 4), int)
    )


def _agreement(folder: Path) -> tuple[str, str, str]:
    """Each segment is made of validation photos of one source, drawn at random."""
    with (folder / "manifest.csv").open() as file:
        sources = {Path(row["name"]).stem: row["source"] for row in csv.DictReader(file) if row["split"] == "val"}
    photos = [path for path in (folder / "images").rglob("*.jpg") if path.stem in sources]
    with TemporaryDirectory() as out:
        command("run", *photos, "--out", out)
        reports = [json.loads(line) for line in (Path(out) / "reports.jsonl").read_text().splitlines()]
    labels, pairs = {path.stem: path for path in (folder / "labels").rglob("*.txt")}, defaultdict(list)
    for report in (it for it in reports if it["road_fraction"] >= deducts.MIN_ROAD_FRACTION):
        stem, size = Path(report["source"]).stem, np.array([report["width"], report["height"]] * 2)
        found = [(it["class"], it["box_xyxy"] / size) for it in report["detections"]]
        rows = np.array(labels[stem].read_text().split(), float).reshape(-1, 5).tolist()
        drawn = [(ROAD_CLASSES[int(n)], (x - w / 2, y - h / 2, x + w / 2, y + h / 2)) for n, x, y, w, h in rows]
        view = report["road_fraction"], report["height"] / report["width"]
        pairs[sources[stem]].append([deducts.frame_densities(boxes, *view) for boxes in (found, drawn)])
    random, scores = np.random.default_rng(0), []
    for own in [*pairs.values()] * SHUFFLES:
        shuffled = random.permutation(np.array(own))
        for start in range(0, len(own) - PHOTOS_PER_SEGMENT + 1, PHOTOS_PER_SEGMENT):
            scores.append([deducts.condition(it) for it in shuffled[start : start + PHOTOS_PER_SEGMENT].mean(axis=0)])
    error = np.abs(np.subtract(*np.transpose(scores))).mean()
    measured = f"{spearmanr(scores).statistic:.2f}; {error:.0f} points apart on average"
    return "rank correlation of the condition with that from the labelled boxes", measured, "0.8"
