"""The city's street segments in their public shape."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from roadtriage_console.exports.records import Json

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network


def segment_features(streets: "Network", segments: Iterable[int]) -> Iterator[Json]:
    for at in segments:
        properties = {
            "segment_id": streets.ids[at],
            "street": streets.name_of(at) or None,
            "road_class": streets.road_classes[at] or None,
            "length_m": round(float(streets.length_m[at]), 1),
        }
        geometry = {"type": "LineString", "coordinates": streets.coordinates(at)}
        yield {"type": "Feature", "id": streets.ids[at], "geometry": geometry, "properties": properties}
