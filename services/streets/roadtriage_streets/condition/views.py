"""Which metres of which segments each frame of a survey shows, and the damage on them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import shapely

from roadtriage_core.arrays import Floats
from roadtriage_core.damage import ROAD_CLASSES, Damage
from roadtriage_core.geo.camera import Camera
from roadtriage_core.geo.network import Network
from roadtriage_streets.condition import deducts
from roadtriage_streets.condition.map_matching import match_drive

SEEN_FROM_M, SEEN_TO_M = 2.0, 14.0  # Ahead of a vehicle's camera, where damage can be told.
MIN_COVERAGE = 0.4
USUAL_WIDTH_M, ON_THE_STREET_M = 8.0, 12.0
_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


class Frame(NamedTuple):
    report_id: str
    at: datetime
    lat_lon: tuple[float, float]
    size_wh: tuple[int, int]
    camera: Camera | None
    densities: Floats | None
    """None for a frame that is dark or blocked, or does not count."""


class Measured(NamedTuple):
    """A defect whose place and size a drone has given."""

    damage_class: Damage
    lat_lon: tuple[float, float]
    area_m2: float


class View(NamedTuple):
    frame: Frame
    from_m: float
    to_m: float
    densities: Floats | None


class Score(NamedTuple):
    surveyed_at: datetime
    condition: float | None
    coverage: float
    report_ids: list[str]


def score_segments(streets: Network, frames: Sequence[Frame], measured: Sequence[Measured]) -> dict[int, Score]:
    """The frames must be in the order of their times."""
    views: defaultdict[int, list[View]] = defaultdict(list)
    driven, flown = ([it for it in frames if (it.camera is None) is wanted] for wanted in (True, False))
    for segment, view in (*_from_vehicle(streets, driven), *_from_above(streets, flown)):
        views[segment].append(view)
    areas_m2: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(len(ROAD_CLASSES)))
    places_m = streets.to_xy_m(np.array([it.lat_lon for it in measured]).reshape(-1, 2))
    for segment, defect in zip(streets.nearest(places_m, ON_THE_STREET_M).segment.tolist(), measured, strict=True):
        areas_m2[segment][ROAD_CLASSES.index(defect.damage_class)] += defect.area_m2
    return {segment: _score(streets, segment, own, areas_m2[segment]) for segment, own in views.items()}


def _score(streets: Network, segment: int, views: list[View], areas_m2: Floats) -> Score:
    """Each metre counts once, with the mean of the frames that show it, so speed and spacing do not matter."""
    metres = np.arange(0.5, max(streets.length_m[segment], 1))
    counts, sums = np.zeros(len(metres)), np.zeros((len(metres), len(ROAD_CLASSES)))
    for view in views:
        if view.densities is not None:
            shown = slice(*np.searchsorted(metres, sorted((view.from_m, view.to_m))))
            counts[shown] += 1
            sums[shown] += view.densities
    seen, condition = counts > 0, None
    if seen.mean() >= MIN_COVERAGE:
        measured = areas_m2 / (seen.sum() * (streets.width_m[segment] or USUAL_WIDTH_M))
        condition = deducts.condition((sums[seen] / counts[seen, None]).mean(axis=0) + measured)
    ids = list(dict.fromkeys(view.frame.report_id for view in views))
    return Score(max(view.frame.at for view in views), condition, round(float(seen.mean()), 2), ids)


def _from_vehicle(streets: Network, frames: list[Frame]) -> Iterator[tuple[int, View]]:
    """A frame near the end of a segment shows the start of the next one that the vehicle took."""
    if not frames:
        return
    times_s = np.array([(it.at - frames[0].at).total_seconds() for it in frames])
    matched = match_drive(streets, streets.to_xy_m(np.array([it.lat_lon for it in frames])), times_s)
    changes = np.r_[np.flatnonzero(np.diff(matched.segment)) + 1, len(frames)]
    for at in np.flatnonzero(matched.segment >= 0).tolist():
        seen_m = matched.along_m[at] + np.array([SEEN_FROM_M, SEEN_TO_M])
        for index in (at, changes[np.searchsorted(changes, at, "right")]):
            if index == len(frames) or (segment := int(matched.segment[index])) < 0 or seen_m[1] <= 0:
                break
            length_m = streets.length_m[segment]
            if seen_m[0] < length_m:
                from_m, to_m = length_m - seen_m if matched.backwards[index] else seen_m
                yield segment, View(frames[at], from_m, to_m, frames[at].densities)
            seen_m = seen_m - length_m


def _from_above(streets: Network, frames: list[Frame]) -> Iterator[tuple[int, View]]:
    """These give only the coverage, since their damage is measured on the ground."""
    for frame in frames:
        if frame.camera is None or frame.camera.missing:
            continue
        corners = frame.camera.to_ground(_CORNERS, frame.size_wh)
        corners = np.r_[corners[np.isfinite(corners)], 0]
        corners_m = np.column_stack([corners.real, corners.imag]) + streets.to_xy_m(np.array([frame.lat_lon]))
        footprint = shapely.convex_hull(shapely.multipoints(corners_m))
        for segment in streets.tree.query(footprint, "intersects").tolist():
            line = streets.lines_m[segment]
            ends_m = shapely.line_locate_point(line, shapely.points(shapely.get_coordinates(line & footprint)))
            nothing = None if frame.densities is None else np.zeros(len(ROAD_CLASSES))
            yield segment, View(frame, ends_m.min(), ends_m.max(), nothing)
