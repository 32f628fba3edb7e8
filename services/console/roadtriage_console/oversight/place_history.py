"""What a damage claim asks: all that was reported, decided and repaired near a spot."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.oversight.history import entries_about
from roadtriage_console.reading.defects import DEFECTS, DefectDetail, defect_detail
from roadtriage_console.reading.reports import load_reports
from roadtriage_console.reading.shapes import Report
from roadtriage_contracts.city import NAME, city_facts, city_map
from roadtriage_contracts.history import Entry
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_core import geo
from roadtriage_core.arrays import Floats
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import Record, execute_where_in
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1/place-history", tags=["oversight"])
MAX_ITEMS = 200


class NearDefect(DefectDetail):
    distance_m: int


class NearReport(Report):
    distance_m: int
    history: list[Entry]


class PlaceHistory(BaseModel):
    lat: float
    lon: float
    address: str | None
    radius_m: int
    defects: list[NearDefect] = Field(description="In any state, the earliest first.")
    other_reports: list[NearReport] = Field(description="Those that count towards no defect, such as dismissed ones.")


@router.get("")
def read_place_history(
    context: ContextDep,
    _: Reader,
    address: Annotated[str | None, Query(max_length=300, description="Or else `lat` and `lon`.")] = None,
    lat: Annotated[Lat | None, Query()] = None,
    lon: Annotated[Lon | None, Query()] = None,
    radius_m: Annotated[int, Query(ge=5, le=500)] = 50,
) -> PlaceHistory:
    if lat is None or lon is None:
        lat, lon, address = _located(context, address)
    centre, reach_deg = np.array([lat, lon]), 1.1 * radius_m / geo.METRES_PER_DEGREE
    with context.database.read() as connection:
        nearby = execute_where_in(connection, DEFECTS, defects.c.cube, geo.cubes_within(lat, lon, radius_m))
        found = _within([row for row in nearby if row.state not in (State.MERGED, State.WITHDRAWN)], centre, radius_m)
        uncounted = ~sql.exists().where(sightings.c.report == reports.c.number)
        band = sql.select(reports).where(reports.c.lat.between(lat - reach_deg, lat + reach_deg), uncounted)
        others = _within(connection.execute(band.where(reports.c.survey.is_(None))).all(), centre, radius_m)
        found.sort(key=lambda near: (near[0].first_reported_at, near[0].id))
        return PlaceHistory(
            lat=lat,
            lon=lon,
            address=address or city_map(context, connection).addresses(centre[None])[0]["address"],
            radius_m=radius_m,
            defects=[NearDefect(**dict(defect_detail(connection, row)), distance_m=apart) for row, apart in found],
            other_reports=[_near_report(connection, row, apart_m) for row, apart_m in others],
        )


def _located(context: Context, address: str | None) -> tuple[float, float, str]:
    city = city_map(context)
    if not address or not (geocoder := city.geocoder):
        raise Problem(422, "Give lat and lon, or an address once the city's streets are loaded.", "address")
    place, candidates = geocoder.locate(address, city.districts, city_facts(context).get(NAME))
    if place is None:
        offered = f" It could mean: {'; '.join(it.label for it in candidates)}." if candidates else ""
        raise Problem(422, f"The address does not name one spot on the city's streets.{offered}", "address")
    return place.lat, place.lon, place.label


def _within(rows: Sequence[Record], centre: Floats, radius_m: int) -> list[tuple[Record, int]]:
    """An answer to a claim must be whole, so too many are refused and not cut short."""
    distances_m = geo.distance_m(centre, np.array([(row.lat, row.lon) for row in rows]).reshape(-1, 2)).tolist()
    near = [(row, round(apart_m)) for row, apart_m in zip(rows, distances_m, strict=True) if apart_m <= radius_m]
    if len(near) > MAX_ITEMS:
        raise Problem(422, f"Over {MAX_ITEMS} defects or reports lie that near. Choose a shorter distance.", "radius_m")
    return near


def _near_report(connection: Connection, row: Record, distance_m: int) -> NearReport:
    (report,) = load_reports(connection, [row.id])
    return NearReport(**dict(report), distance_m=distance_m, history=entries_about(connection, row.id, MAX_ITEMS))
