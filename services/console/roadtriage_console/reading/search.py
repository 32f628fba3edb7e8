"""One search for an address, a street, a 311 number, a defect, a cluster or a work order."""

from collections.abc import Iterator
from typing import Annotated, Literal

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_contracts.city import city_map
from roadtriage_contracts.places import search_places
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.dispatch import work_orders
from roadtriage_contracts.views.ingest import reports, requests
from roadtriage_contracts.views.prioritise import clusters
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/search", tags=["search"])
MAX_REPORTS = 5


class Result(BaseModel):
    kind: Literal["report", "defect", "cluster", "work_order", "place"]
    id: str | None = None
    label: str
    detail: str | None
    lat: float | None
    lon: float | None
    accuracy_m: float | None = Field(None, description="For a place, how far it reaches.")


@router.get("")
def search(context: ContextDep, _: Reader, q: Annotated[str, Query(max_length=300)]) -> list[Result]:
    """Whatever has this id comes first, and then the places."""
    with context.database.read() as connection:
        found, city = list(_by_id(connection, q.strip().removeprefix("#"))), city_map(context, connection)
    return found + [Result(kind="place", detail=it.district, **it.model_dump()) for it in search_places(city, q)]


def _by_id(connection: Connection, text: str) -> Iterator[Result]:
    spellings, ours = {text, text.upper(), text.lower()}, text.lower()
    numbers = sql.union(
        sql.select(requests.c.report).where(requests.c.outside_id.in_(spellings)),
        sql.select(reports.c.number).where(reports.c.id.in_(spellings)),
    )
    for row in connection.execute(sql.select(reports).where(reports.c.number.in_(numbers)).limit(MAX_REPORTS)):
        yield Result(kind="report", id=row.id, label=f"Report {row.id}", detail=None, lat=row.lat, lon=row.lon)
    for row in connection.execute(sql.select(defects).where(defects.c.id == ours)):
        label = row.damage_class.replace("_", " ").capitalize()
        yield Result(
            kind="defect", id=row.merged_into or row.id, label=label, detail=row.address, lat=row.lat, lon=row.lon
        )
    for row in connection.execute(sql.select(clusters).where(clusters.c.id == ours)):
        yield Result(kind="cluster", id=row.id, label=f"Cluster {row.id}", detail=row.name, lat=row.lat, lon=row.lon)
    for row in connection.execute(sql.select(work_orders).where(work_orders.c.id.in_([ours, f"w-{ours}"]))):
        label = f"Work order {row.id}"
        yield Result(kind="work_order", id=row.id, label=label, detail=row.crew or None, lat=row.lat, lon=row.lon)
