"""The city's street segments in their public shape."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_console.exports.records import Json, iso
from roadtriage_contracts.city import CityMap
from roadtriage_contracts.views.streets import segment_surveys as surveys
from roadtriage_core.arrays import Ints
from roadtriage_core.database import Record

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network

_SCORES = sql.select(surveys.c.segment_id, surveys.c.condition, surveys.c.coverage, surveys.c.surveyed_at).order_by(
    surveys.c.condition.is_not(None), surveys.c.surveyed_at, surveys.c.coverage, surveys.c.survey
)


def latest_scores(connection: Connection, *chosen: sql.ColumnElement[bool]) -> dict[str, Record]:
    """By segment. A survey that saw too little does not replace an older score."""
    return {row.segment_id: row for row in connection.execute(_SCORES.where(*chosen))}


def index_by_id(streets: "Network") -> dict[str, int]:
    return {name: at for at, name in enumerate(streets.ids)}


def segments_in(city: CityMap, districts: Collection[str], ids: Collection[str] | None = None) -> Ints:
    index = city.from_streets(index_by_id) or {}
    found = np.array(sorted(index.values() if ids is None else (index[name] for name in ids if name in index)), int)
    return found[np.isin(np.array(city.districts_of(found), object), list(districts))] if districts else found


def segment_features(city: CityMap, segments: Ints, scores: Mapping[str, Record]) -> Iterator[Json]:
    if (streets := city.streets) is None:
        return
    for at, district in zip(segments.tolist(), city.districts_of(segments), strict=True):
        score = scores.get(streets.ids[at])
        properties = {
            "segment_id": streets.ids[at],
            "street": streets.name_of(at) or None,
            "road_class": streets.road_classes[at] or None,
            "length_m": round(float(streets.length_m[at]), 1),
            "district": district,
            "condition": score.condition if score else None,
            "coverage": score.coverage if score else 0.0,
            "surveyed_at": iso(score.surveyed_at) if score else None,
        }
        geometry = {"type": "LineString", "coordinates": streets.coordinates(at)}
        yield {"type": "Feature", "id": streets.ids[at], "geometry": geometry, "properties": properties}


def all_segment_features(connection: Connection, city: CityMap, districts: Collection[str] = ()) -> Iterator[Json]:
    return segment_features(city, segments_in(city, districts), latest_scores(connection))
