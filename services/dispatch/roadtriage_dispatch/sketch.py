"""The map on a work order's sheet: its stops on the streets around them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from roadtriage_core import geo
from roadtriage_core.arrays import Floats

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network

SIZE_WH = np.array([700, 400])
MARGIN = 40
MIN_SPAN_M = 250
MAX_SEGMENTS, MAX_LABELS = 4000, 30
LABELS_APART = 45


class Label(NamedTuple):
    text: str
    x: float
    y: float
    angle_deg: float


class Sketch(NamedTuple):
    """Around the origin, with north up."""

    stops_xy: list[list[float]]
    streets: list[list[list[float]]]
    labels: list[Label]


def sketch(stops_lat_lon: Floats, streets: "Network | None") -> Sketch:
    if not len(stops_lat_lon):
        return Sketch([], [], [])
    origin, per_degree = (
        stops_lat_lon[0, ::-1],
        geo.METRES_PER_DEGREE * np.array([np.cos(np.radians(stops_lat_lon[0, 0])), -1]),
    )
    stops_m = ((stops_lat_lon[:, ::-1] - origin + 180) % 360 - 180) * per_degree
    middle = origin + (stops_m.min(axis=0) + stops_m.max(axis=0)) / 2 / per_degree
    scale = per_degree * ((SIZE_WH - 2 * MARGIN) / np.ptp(stops_m, axis=0).clip(min=MIN_SPAN_M)).min()

    def drawn(lon_lat: Floats) -> Floats:
        return np.asarray((((lon_lat - middle + 180) % 360 - 180) * scale).round(1))

    stops_xy = drawn(stops_lat_lon[:, ::-1])
    if streets is None:
        return Sketch(stops_xy.tolist(), [], [])
    half = np.abs(SIZE_WH / 2 / scale)
    segments = streets.within(*middle - half, *middle + half)
    segments = segments[np.argsort(-streets.importance[segments], kind="stable")[:MAX_SEGMENTS]].tolist()
    lines = [drawn(np.array(streets.coordinates(at))) for at in segments]
    visited = {streets.name_of(at) for at in streets.nearest(streets.to_xy_m(stops_lat_lon), MARGIN).segment if at >= 0}
    named = sorted(zip(map(streets.name_of, segments), lines, strict=True), key=lambda it: it[0] not in visited)
    return Sketch(stops_xy.tolist(), [line.tolist() for line in lines], _labels(named, stops_xy))


def _labels(named: list[tuple[str, Floats]], stops_xy: Floats) -> list[Label]:
    """Each street once, at the middle of the first of its segments that has room."""
    labels: dict[str, Label] = {}
    taken = stops_xy
    for name, line in named:
        first, last = line[(len(line) - 1) // 2 :][:2]
        centre, (dx, dy) = (first + last) / 2, last - first
        has_room = (np.abs(centre) < SIZE_WH / 2 - MARGIN).all() and (
            np.linalg.norm(taken - centre, axis=1) > LABELS_APART
        ).all()
        if name and name not in labels and has_room and len(labels) < MAX_LABELS:
            x, y = centre.round(1).tolist()
            labels[name] = Label(name, x, y, round((float(np.degrees(np.arctan2(dy, dx))) + 90) % 180 - 90))
            taken = np.vstack([taken, centre])
    return list(labels.values())
