"""Streets and districts from OpenStreetMap's XML or PBF. libosmium refuses XML that declares entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import shapely

from roadtriage_contracts.layers import LayerKind
from roadtriage_core.errors import UserError
from roadtriage_streets.layer_files.features import NOT_FOR_VEHICLES, Features, check_size

MAX_ELEMENTS = 5_000_000
CREDIT = "\N{COPYRIGHT SIGN} OpenStreetMap contributors"
TAGS = ("name", "ref", "road_class", "highway", "vehicles_per_day", "aadt", "adt", "traffic", "width")
Point = tuple[float, float]


def read(kind: LayerKind, path: Path, file_format: str) -> Features:
    file = osmium.io.File(str(path), str(file_format))
    try:
        return _districts(file) if kind == LayerKind.DISTRICTS else _streets(file, cut=kind == LayerKind.STREETS)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise UserError(f"The file is not valid OpenStreetMap data: {error}.") from error


def _streets(file: Any, *, cut: bool) -> Features:
    """Ways are read before nodes, so that only their own nodes are kept, in whatever order the file has them."""
    ways: list[Any] = []
    houses, point_count = [], 0
    for way in _elements(file, osmium.osm.WAY, "highway", "addr:housenumber"):
        refs = [node.ref for node in way.nodes]
        if way.tags.get("highway", "path") not in NOT_FOR_VEHICLES:
            check_size(len(ways), point_count := point_count + len(refs))
            ways.append((way.id, refs, {name: way.tags.get(name, "") for name in TAGS}))
        elif refs and (address := _address(way)):
            houses.append((address, refs[0]))
    houses += [
        (address, it.id) for it in _elements(file, osmium.osm.NODE, "addr:housenumber") if (address := _address(it))
    ]
    uses = Counter(ref for _, refs, _ in ways for ref in refs)
    wanted = uses.keys() | {ref for _, ref in houses}
    nodes = (node for node in _elements(file, osmium.osm.NODE) if node.id in wanted and node.location.valid())
    points = {node.id: (node.lon, node.lat) for node in nodes}
    lines, rows = [], []
    for way_id, refs, tags in ways:
        for number, piece in enumerate([*_pieces(refs, points, uses if cut else Counter())] or [None], 1):
            lines.append(piece and shapely.LineString(piece))
            rows.append(tags | {"id": f"{way_id}-{number}", "name": tags["name"] or tags["ref"]})
    columns = {name: [row[name] for row in rows] for name in ("id", *TAGS) if any(row[name] for row in rows)}
    placed = [(*address, *points[ref]) for address, ref in houses if ref in points]
    return Features(np.array(lines, object), columns, list(columns), houses=placed, credit=CREDIT)


def _pieces(refs: list[int], points: dict[int, Point], uses: Counter[int]) -> Iterator[list[Point]]:
    """A way is cut at its junctions, and where an extract lacks the nodes beyond its edge."""
    for known, run in groupby(refs, points.__contains__):
        if known and len(own := list(run)) > 1:
            cuts = [0, *(at for at in range(1, len(own) - 1) if uses[own[at]] > 1), len(own) - 1]
            yield from ([points[ref] for ref in own[first : last + 1]] for first, last in pairwise(cuts))


def _address(element: Any) -> tuple[str, int] | None:
    number = re.match(r"\d{1,6}", element.tags.get("addr:housenumber", ""))
    return (element.tags["addr:street"], int(number[0])) if number and "addr:street" in element.tags else None


def _districts(file: Any) -> Features:
    """The whole administrative areas of the level that has the most."""
    levels: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    areas = osmium.FileProcessor(file).with_areas(osmium.filter.KeyFilter("admin_level"))
    for area in areas.with_filter(osmium.filter.KeyFilter("admin_level")):
        if isinstance(area, osmium.osm.Area) and "name" in area.tags and area.num_rings()[0]:
            levels[area.tags["admin_level"]].append(
                (area.tags["name"], osmium.geom.WKBFactory().create_multipolygon(area))
            )
    found = max(levels.values(), key=len, default=[])
    shapes = shapely.from_wkb(np.array([shape for _, shape in found], object))
    return Features(shapes, {"name": [name for name, _ in found]}, ["name"], credit=CREDIT)


def _elements(file: Any, kind: Any, *keys: str) -> Iterator[Any]:
    elements = osmium.FileProcessor(file, kind)
    for count, element in enumerate(elements.with_filter(osmium.filter.KeyFilter(*keys)) if keys else elements, 1):
        if count > MAX_ELEMENTS:
            raise UserError(f"The file has over {MAX_ELEMENTS:,} nodes or ways; keep only the roads of your area.")
        yield element
