"""Roads from OpenStreetMap's XML or PBF. libosmium refuses XML that declares entities."""

from collections.abc import Iterator
from typing import Any

from roadtriage_console.planning.layer_files.features import (
    CLASS_NAMES,
    NOT_FOR_VEHICLES,
    TRAFFIC_NAMES,
    Feature,
    check_size,
)
from roadtriage_core.errors import UserError

MAX_ELEMENTS = 5_000_000


def roads(data: bytes, file_format: str) -> Iterator[Feature]:
    import osmium

    try:
        yield from _roads(data, file_format)
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise UserError(f"The file is not valid OpenStreetMap data: {error}.") from error


def _roads(data: bytes, file_format: str) -> Iterator[Feature]:
    """Ways are read before nodes, so that only the roads' nodes are kept, in whatever order the file has them."""
    ways, point_count = [], 0
    for way in _elements(data, file_format, "WAY"):
        if way.tags.get("highway", "path") not in NOT_FOR_VEHICLES:
            check_size(point_count := point_count + max(len(way.nodes), 1))
            tags = {name: way.tags[name] for name in CLASS_NAMES + TRAFFIC_NAMES if name in way.tags}
            ways.append(([node.ref for node in way.nodes], tags))
    wanted = {ref for refs, _ in ways for ref in refs}
    nodes = (node for node in _elements(data, file_format, "NODE") if node.id in wanted and node.location.valid())
    lat_lon = {node.id: (node.lat, node.lon) for node in nodes}
    for refs, tags in ways:  # An extract may lack the nodes beyond its edge.
        yield Feature([lat_lon[ref] for ref in refs if ref in lat_lon], tags)


def _elements(data: bytes, file_format: str, kind: str) -> Iterator[Any]:
    import osmium

    elements = osmium.FileProcessor(osmium.io.FileBuffer(data, file_format), getattr(osmium.osm, kind))
    for count, element in enumerate(elements, 1):
        if count > MAX_ELEMENTS:
            raise UserError(f"The file has over {MAX_ELEMENTS:,} {kind.lower()}s; keep only the roads of your area.")
        yield element
