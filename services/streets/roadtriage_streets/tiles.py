"""The base map, as Mapbox Vector Tiles with the layers `streets` and `districts`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from roadtriage.v1.tiles_pb2 import Tile
from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.geo.districts import Districts
from roadtriage_core.geo.network import Network

MAX_ZOOM = 15  # A map enlarges these tiles when it goes closer.
EXTENT = 4096
MARGIN = 64
TOLERANCE = 3  # Under half a pixel on the screen.
SEGMENTS_PER_TILE, MAX_SEGMENTS_PER_TILE = 1500, 4000
MAX_LAT = 85.0511
LINE, MOVE_TO, LINE_TO = 2, 1, 2


def tile(streets: Network | None, districts: Districts | None, zoom: int, x: int, y: int) -> bytes:
    drawn, view = Tile(), _View(zoom, x, y)
    if streets:
        segments = _visible(streets, view)
        counts = streets.point_counts[segments]
        points = np.repeat(streets.starts[segments] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        lines = _lines(view.project(streets.lon_lat[points]), np.repeat(np.arange(len(segments)), counts))
        tags = {
            "name": [streets.names[at] for at in streets.street[segments].tolist()],
            "level": streets.level[segments].tolist(),
        }
        _add_layer(drawn, "streets", lines, tags)
    if districts:
        edges = shapely.transform(shapely.clip_by_rect(districts.edges, *view.bounds), view.project)
        _add_layer(drawn, "districts", edges, {"name": districts.names})
    return drawn.SerializeToString()


class _View:
    def __init__(self, zoom: int, x: int, y: int) -> None:
        self.zoom, self._corner = zoom, np.array([x, y])
        shares = (self._corner + np.array([[-MARGIN, EXTENT + MARGIN], [EXTENT + MARGIN, -MARGIN]]) / EXTENT) / 2**zoom
        lats = np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * shares[:, 1]))))
        self.bounds: list[float] = np.column_stack([shares[:, 0] * 360 - 180, lats]).ravel().tolist()

    def project(self, lon_lat: Floats) -> Floats:
        """To the tile's own grid, by the web's Mercator projection."""
        down = 0.5 - np.arcsinh(np.tan(np.radians(lon_lat[:, 1].clip(-MAX_LAT, MAX_LAT)))) / (2 * np.pi)
        return np.asarray((np.column_stack([lon_lat[:, 0] / 360 + 0.5, down]) * 2**self.zoom - self._corner) * EXTENT)


def _visible(streets: Network, view: _View) -> Ints:
    """From afar only the more important streets show. The tiles of a zoom share one threshold, so none stands out."""
    segments = streets.within(*view.bounds)
    if view.zoom < MAX_ZOOM:
        tile_count = (np.ptp(view.project(streets.usual_bounds), axis=0) / EXTENT).clip(min=1).prod()
        segments = segments[streets.importance[segments] >= 1 - SEGMENTS_PER_TILE * tile_count / len(streets)]
    return np.sort(segments[np.argsort(-streets.importance[segments], kind="stable")[:MAX_SEGMENTS_PER_TILE]])


def _lines(points: Floats, owners: Ints) -> Any:
    lines = shapely.linestrings(points, indices=owners) if len(owners) else np.empty(0, object)
    beyond = np.unique(owners[(np.abs(points - EXTENT / 2) > EXTENT / 2 + MARGIN).any(axis=1)])
    lines[beyond] = shapely.clip_by_rect(lines[beyond], -MARGIN, -MARGIN, EXTENT + MARGIN, EXTENT + MARGIN)
    return lines


def _add_layer(drawn: Tile, name: str, lines: Any, tags: dict[str, Sequence[str | int]]) -> None:
    """Lines with the same tags become one feature."""
    values: dict[str | int, int] = {}
    tags_of = list(zip(*tags.values(), strict=True))
    parts, owners = shapely.get_parts(shapely.simplify(lines, TOLERANCE, preserve_topology=False), return_index=True)
    groups = {own: number for number, own in enumerate(dict.fromkeys(tags_of))}
    features = dict(_commands(parts, np.array([groups[tags_of[at]] for at in owners.tolist()], int)))
    layer = drawn.layers.add(name=name, version=2, extent=EXTENT, keys=tags)
    for own, group in groups.items():
        if group in features:
            pairs = [it for key, value in enumerate(own) for it in (key, values.setdefault(value, len(values)))]
            layer.features.add(type=LINE, tags=pairs, geometry=features[group])
    layer.values.extend(Tile.Value(text=it) if isinstance(it, str) else Tile.Value(number=it) for it in values)


def _commands(lines: Any, groups: Ints) -> Iterator[tuple[int, list[int]]]:
    """Each group's geometry: for each line a move and a run of steps, with every step relative to the point before."""
    order = np.argsort(groups, kind="stable")
    points, line = shapely.get_coordinates(lines[order], return_index=True)
    points = points.round().astype(np.int64)
    moved = np.diff(line, prepend=-1).astype(bool) | np.diff(points, axis=0, prepend=points[:1]).any(axis=1)
    kept = moved & (np.bincount(line[moved], minlength=len(lines))[line] > 1)
    points, line = points[kept], line[kept]
    if not len(line):
        return
    group = groups[order][line]
    line_starts, group_starts = (np.flatnonzero(np.diff(it, prepend=-1)) for it in (line, group))
    steps = np.diff(points, axis=0, prepend=points[:1])
    steps[group_starts] = points[group_starts]
    runs = (np.diff(line_starts, append=len(line)) - 1) << 3 | LINE_TO
    headers = np.column_stack([np.full(len(runs), 1 << 3 | MOVE_TO), runs]).ravel()
    stream = np.insert(
        (steps << 1 ^ steps >> 63).ravel(), np.ravel(2 * line_starts[:, None] + np.array([0, 2])), headers
    ).tolist()
    cuts = (2 * group_starts + 2 * np.searchsorted(line_starts, group_starts)).tolist()
    for number, start, end in zip(group[group_starts].tolist(), cuts, [*cuts[1:], len(stream)], strict=True):
        yield number, stream[start:end]
