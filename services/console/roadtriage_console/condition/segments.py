"""Surveyed street segments: their scores, their frames, and what has changed since a day."""

from datetime import date, datetime, time
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from roadtriage_console.exports.records import Json
from roadtriage_console.exports.segments import latest_scores, segment_features, segments_in
from roadtriage_contracts.city import city_map
from roadtriage_contracts.districts import Districts
from roadtriage_contracts.views.streets import segment_surveys
from roadtriage_core.database import Record
from roadtriage_core.text import Line
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1/segments", tags=["condition"])
NOTICEABLE_POINTS = 10
Since = Annotated[
    date | None, Query(ge=date(1990, 1, 1), le=date(2100, 1, 1), description="Compares with the days before.")
]


class SegmentSurvey(BaseModel, from_attributes=True):
    surveyed_at: datetime
    condition: float | None = Field(description="From 0, failed, to 100, sound. It is estimated, and no certified PCI.")
    coverage: float = Field(description="The share of its length that was seen.")
    report_ids: list[str] = Field(description="The frames, in the order taken.")


class Segment(BaseModel):
    feature: Json
    name: str
    surveys: list[SegmentSurvey] = Field(description="The latest first.")


@router.get("")
def list_segments(context: ContextDep, _: Reader, districts: Districts, since: Since = None) -> Json:
    """The surveyed segments as GeoJSON. With `since`, each has its `earlier_condition`, and a `change`.

    That is `worse`, `better`, `same`, `new`, or `not_driven` for one that has had no score from that day on.
    """
    with context.database.read() as connection:
        city, scores = city_map(context, connection), latest_scores(connection)
        features = list(segment_features(city, segments_in(city, districts, scores), scores))
        if since:
            start = datetime.combine(since, time(), context.timezone())
            earlier = latest_scores(connection, segment_surveys.c.surveyed_at < start)
            for feature in features:
                feature["properties"] |= _change(earlier.get(feature["id"]), scores[feature["id"]], start)
    return {"type": "FeatureCollection", "features": features}


@router.get("/{segment_id:path}")
def read_segment(context: ContextDep, _: Reader, segment_id: Line) -> Segment:
    from roadtriage_core.geo.addresses.describing import block_name

    own = segment_surveys.c.segment_id == segment_id
    with context.database.read() as connection:
        city, scores = city_map(context, connection), latest_scores(connection, own)
        rows = connection.execute(sql.select(segment_surveys).where(own).order_by(segment_surveys.c.surveyed_at.desc()))
        surveys = [SegmentSurvey.model_validate(row) for row in rows]
    if city.streets is None or not len(found := segments_in(city, (), [segment_id])):
        raise Problem(404, "There is no such street segment.", "segment_id")
    name = block_name(city.streets, int(found[0])) or "A street without a name"
    return Segment(feature=next(segment_features(city, found, scores)), name=name, surveys=surveys)


def _change(earlier: Record | None, latest: Record, start: datetime) -> Json:
    before = earlier.condition if earlier else None
    if latest.condition is None or latest.surveyed_at < start:
        change = "not_driven"
    elif before is None:
        change = "new"
    elif abs(latest.condition - before) < NOTICEABLE_POINTS:
        change = "same"
    else:
        change = "worse" if latest.condition < before else "better"
    return {"earlier_condition": before, "change": change}
