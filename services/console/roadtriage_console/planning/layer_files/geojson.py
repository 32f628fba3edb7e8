"""Lines or points from GeoJSON."""

import json
from collections.abc import Iterator
from typing import Any

from roadtriage_console.planning.layer_files.features import Feature
from roadtriage_core.errors import UserError


def features(data: bytes, shape: str) -> Iterator[Feature]:
    """`shape` is LineString or Point. Each part of a multiple one is a feature, and any other shape is unusable."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UserError(f"The file is not valid JSON: {error}.") from error
    listed = [document] if document.get("type") == "Feature" else document.get("features")
    if not isinstance(listed, list):
        raise UserError("The file is not a GeoJSON Feature or FeatureCollection.")
    for feature in listed:
        try:
            yield from _parts(feature, shape)
        except (TypeError, ValueError, LookupError, OverflowError):
            yield Feature([])


def _parts(feature: Any, shape: str) -> list[Feature]:
    geometry = feature["geometry"]
    parts = {shape: [geometry["coordinates"]], f"Multi{shape}": geometry["coordinates"]}[geometry["type"]]
    lines = [[part] for part in parts] if shape == "Point" else parts
    properties = {**(feature.get("properties") or {})}
    return [Feature([(float(lat), float(lon)) for lon, lat, *_ in line], properties) for line in lines]
