"""Legal holds, which suspend the retention policy for a defect or a place."""

import secrets
from datetime import UTC, datetime
from typing import Self

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection

from roadtriage_console.reading.defects import survivor
from roadtriage_console.tables import legal_holds
from roadtriage_contracts.city import city_map
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core import geo
from roadtriage_core.arrays import Bools, Floats
from roadtriage_core.database import Record, execute_where_in, insert
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.text import Line
from roadtriage_core.web import Admin, ContextDep, Operator, Problem, Reader, note

router = APIRouter(prefix="/api/v1/legal-holds", tags=["privacy"])


class NewHold(BaseModel, extra="forbid", str_strip_whitespace=True):
    reason: Line = Field(min_length=1, description="Such as the claim's number.")
    defect_id: Line | None = None
    lat: Lat | None = None
    lon: Lon | None = None
    radius_m: float = Field(50, ge=5, le=2000)

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if {self.lat is None, self.lon is None} != {bool(self.defect_id)}:
            raise ValueError("Name either a defect, or a place by its latitude and longitude.")
        return self


class Hold(BaseModel):
    id: str
    reason: str
    defect_id: str | None
    lat: float
    lon: float
    radius_m: float | None = Field(description="Null for the hold of a defect.")
    address: str | None
    created_at: datetime
    created_by: str


class Held:
    def __init__(self, connection: Connection) -> None:
        rows = connection.execute(sql.select(legal_holds)).all()
        self._places: list[Record] = [row for row in rows if not row.defect_id]
        current = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id))
        named = (row.defect_id for row in rows if row.defect_id)
        self.defect_ids = {name for (name,) in execute_where_in(connection, current, defects.c.id, named)}
        for place in self._places:
            reach_deg = 1.1 * place.radius_m / geo.METRES_PER_DEGREE
            band = defects.c.lat.between(place.lat - reach_deg, place.lat + reach_deg)
            near = connection.execute(sql.select(*defects.c["id", "lat", "lon"]).where(band)).all()
            inside = self.covers(np.array([row[1:] for row in near]).reshape(-1, 2))
            self.defect_ids |= {row.id for row, held in zip(near, inside, strict=True) if held}

    def covers(self, lat_lon: Floats) -> Bools:
        """A position of NaN lies in no place."""
        inside = np.zeros(len(lat_lon), bool)
        for place in self._places:
            inside |= geo.distance_m(np.array([place.lat, place.lon]), lat_lon) <= place.radius_m
        return inside


@router.get("")
def list_holds(context: ContextDep, _: Reader) -> list[Hold]:
    with context.database.read() as connection:
        rows = connection.execute(sql.select(legal_holds).order_by(legal_holds.c.created_at)).all()
        addresses = city_map(context, connection).addresses(np.array([(row.lat, row.lon) for row in rows]))
    return [Hold(**row._asdict(), address=it["address"]) for row, it in zip(rows, addresses, strict=True)]


@router.post("", status_code=201)
def place_hold(context: ContextDep, caller: Operator, wanted: NewHold) -> Hold:
    row = wanted.model_dump() | {
        "id": f"l-{secrets.token_hex(6)}",
        "created_at": datetime.now(UTC),
        "created_by": caller.name,
    }
    with context.database.write() as connection:
        if wanted.defect_id:
            defect = survivor(connection, wanted.defect_id)
            row |= {"defect_id": defect.id, "lat": defect.lat, "lon": defect.lon, "radius_m": None}
        insert(connection, legal_holds, [row])
        note(connection, caller, "legal_hold_placed", str(row["defect_id"] or row["id"]), wanted.reason)
    return next(hold for hold in list_holds(context, caller) if hold.id == row["id"])


@router.delete("/{hold_id}", status_code=204)
def release_hold(context: ContextDep, caller: Admin, hold_id: str) -> None:
    with context.database.write() as connection:
        hold = connection.execute(
            legal_holds.delete().where(legal_holds.c.id == hold_id).returning(legal_holds)
        ).first()
        if hold is None:
            raise Problem(404, "There is no such hold.", "hold_id")
        note(connection, caller, "legal_hold_released", hold.defect_id or hold.id, hold.reason)
