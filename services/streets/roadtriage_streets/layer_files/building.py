"""Turns the features of any format into the arrays of a layer."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import shapely

from roadtriage_contracts.layers import Arrays, LayerKind, network_arrays
from roadtriage_contracts.policy import MAX_CLASSES, road_class
from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.errors import UserError
from roadtriage_core.geo import to_metres
from roadtriage_core.geo.network import Network
from roadtriage_core.ids import short_id
from roadtriage_core.text import storable
from roadtriage_streets.layer_files.features import NOT_FOR_VEHICLES, Features
from roadtriage_streets.layer_files.fields import ROLES, choose

MAX_NAME_CHARS = 120
MAX_DISTRICTS = 2000
MAX_HEADINGS = 300
MAX_USUAL_WIDTH_M = 16  # Where the median is wider, the file's widths are in feet.
FOOT_M = 0.3048
SHAPES = {LayerKind.ACCIDENTS: (0, "points"), LayerKind.DISTRICTS: (2, "polygons")}

Values = dict[str, list[str]]


class ReadLayer(NamedTuple):
    arrays: Arrays
    feature_count: int
    skipped_count: int
    road_classes: dict[str, int]
    reading: dict[str, Any]


def build(kind: LayerKind, features: Features, chosen: Mapping[str, str], remembered: Mapping[str, str]) -> ReadLayer:
    parts, owners = _usable_parts(kind, features.shapes)
    fields, corrections = choose(kind, features.columns, chosen, remembered)
    if kind in (LayerKind.STREETS, LayerKind.DISTRICTS) and "name" not in fields:
        listed = ", ".join(map(repr, features.headings[:30])) or "none"
        raise UserError(f"The file has no names. If one of its fields holds them, give it the role `name`: {listed}.")
    blank = [""] * len(features.shapes)
    columns = {role: features.columns[fields[role]] if role in fields else blank for role in ROLES[LayerKind.STREETS]}
    values = {role: [column[at] for at in owners.tolist()] for role, column in columns.items()}
    classes: Counter[str] = Counter()
    if kind == LayerKind.ACCIDENTS:
        arrays, count = {"xyz_m": to_metres(shapely.get_coordinates(parts)[:, ::-1])}, len(parts)
    elif kind == LayerKind.DISTRICTS:
        arrays = _districts(parts, values["name"])
        count = len(set(arrays["names"]))
    else:
        in_feet = features.in_feet or fields.get("width", "").lower().endswith(("ft", "feet"))
        network = _network(kind, parts, values, features, in_feet=in_feet)
        arrays, count, classes = network_arrays(network), len(network), Counter(filter(None, network.road_classes))
    reading = {
        "fields": fields,
        "corrections": corrections,
        "headings": [storable(name) for name in features.headings[:MAX_HEADINGS]],
        "examples": {role: _plain(next(filter(None, values[role]), "")) for role in fields},
        "bounds": shapely.total_bounds(parts).tolist(),
        "credit": features.credit,
    }
    return ReadLayer(arrays, count, len(features.shapes) - len(set(owners.tolist())), dict(classes), reading)


def _usable_parts(kind: LayerKind, shapes: Any) -> tuple[Any, Ints]:
    """The single shapes that lie on the earth, each with the index of its feature."""
    dimensions, what = SHAPES.get(kind, (1, "lines"))
    parts, owners = shapely.get_parts(shapes, return_index=True)
    right = (shapely.get_dimensions(parts) == dimensions) & (shapely.get_type_id(parts) <= shapely.GeometryType.POLYGON)
    right &= ~shapely.is_empty(parts)
    if not right.any():
        others = sorted({part.geom_type for part in parts[:1000]})
        raise UserError(f"The file has no {what}." + (f" Its shapes are: {', '.join(others)}." if others else ""))
    lon_lat, part_of = shapely.get_coordinates(parts, return_index=True)
    right[part_of[~((np.abs(lon_lat) <= (180, 90)).all(axis=1) & lon_lat.any(axis=1))]] = False
    if not right.any():
        raise UserError(
            f"The file has no usable {what}: their coordinates are not degrees of WGS 84, and it declares no other "
            "coordinate system."
        )
    return parts[right], owners[right]


def _districts(polygons: Any, names: list[str]) -> Arrays:
    if len(set(names)) > MAX_DISTRICTS:
        raise UserError(f"The file has {len(set(names)):,} districts, and the limit is {MAX_DISTRICTS:,}.")
    named = np.array([bool(name) for name in names])
    shapes_wkb = shapely.to_wkb(shapely.make_valid(polygons[named], method="structure"), hex=True).tolist()
    return {"names": [_plain(name) for name in names if name], "shapes_wkb": shapes_wkb}


def _network(kind: LayerKind, lines: Any, values: Values, features: Features, *, in_feet: bool) -> Network:
    class_of = {text: road_class(text) for text in set(values["class"])}
    if odd := [name for name in class_of.values() if not name.isprintable()]:
        raise UserError(f"The road class {odd[0]!r} is not plain text.")
    if (count := len(set(class_of.values()))) > MAX_CLASSES:
        raise UserError(f"The file has {count:,} classes of road, and the limit is {MAX_CLASSES}.")
    kept = [at for at, text in enumerate(values["class"]) if class_of[text] not in NOT_FOR_VEHICLES]
    if not kept:
        raise UserError("The file has no lines but footways and paths.")
    lines, values = lines[kept], {role: [column[at] for at in kept] for role, column in values.items()}
    if kind == LayerKind.ROADS and not any(values["class"] + values["traffic"]):
        raise UserError("No road has a class (such as road_class or highway) or traffic (such as aadt).")
    parted = zip(*(values[role] for role in ("name_prefix", "name", "name_type", "name_suffix")), strict=True)
    full_names = [_plain(" ".join(filter(None, parts))) if parts[1] else "" for parts in parted]
    index = {name: at for at, name in enumerate(sorted({"", *full_names}))}
    widths = _numbers(values["width"])
    in_feet = in_feet or bool(widths.any() and np.median(widths[widths > 0]) > MAX_USUAL_WIDTH_M)
    ranges = np.column_stack([_numbers(values[role]) for role in ("left_from", "left_to", "right_from", "right_to")])
    houses = sorted({(index[name], *rest) for name, *rest in features.houses if name in index})
    return Network(
        lon_lat=shapely.get_coordinates(lines),
        point_counts=shapely.get_num_coordinates(lines),
        ids=[_plain(given) or _id_of(line) for given, line in zip(values["id"], lines, strict=True)],
        street=np.array([index[name] for name in full_names]),
        names=list(index),
        road_classes=[class_of[text] for text in values["class"]],
        vehicles_per_day=_numbers(values["traffic"]),
        width_m=widths * (FOOT_M if in_feet else 1),
        ranges=ranges.astype(np.int64),
        houses=np.array(houses, float).reshape(-1, 4),
    )


def _plain(text: str) -> str:
    return storable(text[:MAX_NAME_CHARS])


def _id_of(line: Any) -> str:
    """From where it lies, so that it is the same in a newer file."""
    return short_id("s", [round(edge, 5) for edge in line.bounds], round(line.length, 5))


def _numbers(texts: list[str]) -> Floats:
    """0 for what is no positive number. Both 12,500 and 12.500 are thousands."""

    def number(text: str) -> float:
        if re.fullmatch(r"\d{1,3}([, ']\d{3}){1,2}|[1-9]\d{0,2}\.\d{3}", text):
            return float(re.sub(r"\D", "", text))
        return float(text) if re.fullmatch(r"\d{1,9}(\.\d+)?", text) else 0.0

    known = {text: number(text) for text in set(texts)}
    return np.array([known[text] for text in texts])
