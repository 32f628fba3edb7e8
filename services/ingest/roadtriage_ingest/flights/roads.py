"""Reads the centre lines of roads from GeoJSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from roadtriage_core.errors import UserError

MAX_BYTES = 10_000_000
Line = list[tuple[float, float]]
_MEMBERS = {"FeatureCollection": "features", "GeometryCollection": "geometries"}


def read_roads(path: Path) -> list[Line]:
    """Lines of (lat, lon). One that begins where the last ended continues it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
        found = [[_lat_lon(point) for point in line] for line in _lines(json.loads(data))]
    except OSError as error:
        raise UserError(f"{path} cannot be opened ({error.strerror}).") from error
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError) as error:
        raise UserError(f"{path} is not valid GeoJSON ({error}).") from error
    lines: list[Line] = []
    for line in (line for line in found if len(set(line)) > 1):
        if lines and lines[-1][-1] == line[0]:
            lines[-1] += line[1:]
        else:
            lines.append(line)
    if not lines:
        raise UserError(f"{path} has no LineString with two different points.")
    return lines


def _lines(item: Any) -> Iterator[Any]:
    kind = item["type"] if item else None
    if kind == "LineString":
        yield item["coordinates"]
    elif kind == "MultiLineString":
        yield from item["coordinates"]
    elif kind == "Feature":
        yield from _lines(item["geometry"])
    elif kind in _MEMBERS:
        for member in item[_MEMBERS[kind]]:
            yield from _lines(member)


def _lat_lon(point: Any) -> tuple[float, float]:
    lon, lat = float(point[0]), float(point[1])
    if not (abs(lon) <= 180 and abs(lat) < 90):
        raise ValueError(f"{lon:g}, {lat:g} is not a longitude and then a latitude, in degrees")
    return lat, lon
