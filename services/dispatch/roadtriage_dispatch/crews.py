"""Crews: where they start, when they work, and which repairs they do."""

from datetime import time
from typing import Annotated, Literal

import sqlalchemy as sql
from fastapi import APIRouter, Path
from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import Connection

from roadtriage_core.damage import Damage
from roadtriage_core.database import upsert
from roadtriage_core.geo.position import position_problem
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.text import Line
from roadtriage_core.web import ContextDep, Operator, Problem, Reader, note
from roadtriage_core.web.credentials import plain_name
from roadtriage_dispatch.shapes import CrewName
from roadtriage_dispatch.tables import crews

router = APIRouter(prefix="/api/v1/crews", tags=["work orders"])
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class CrewDescription(BaseModel, extra="forbid", json_schema_serialization_defaults_required=True):
    depot_lat: Lat
    depot_lon: Lon
    starts_at: time = Field(time(7), description="When it leaves the depot, in the city's zone.")
    hours: float = Field(8, gt=0, le=16, description="Until it is back there, without breaks.")
    weekdays: list[Weekday] = Field(["mon", "tue", "wed", "thu", "fri"], min_length=1, max_length=7)
    minutes: dict[Damage, Annotated[int, Field(ge=1, le=960)]] = Field(
        {Damage.POTHOLE: 20}, min_length=1, description="For one repair of each class that it does."
    )
    speed_kmh: float = Field(30, ge=1, le=120, description="On average, with stops for traffic.")
    members: list[Annotated[Line, AfterValidator(plain_name)]] = Field(
        [], max_length=100, description="The accounts that see its orders on their phones."
    )


class Crew(CrewDescription):
    name: str


def all_crews(connection: Connection) -> dict[str, Crew]:
    rows = connection.execute(sql.select(crews).order_by(crews.c.name))
    return {row.name: Crew(name=row.name, **row.description) for row in rows}


@router.get("")
def list_crews(context: ContextDep, _: Reader) -> list[Crew]:
    with context.database.read() as connection:
        return list(all_crews(connection).values())


@router.put("/{name:path}")
def set_crew(context: ContextDep, caller: Operator, name: Annotated[CrewName, Path()], wanted: CrewDescription) -> Crew:
    """Adds a crew, or replaces the one of this name."""
    if not (name := name.strip()):
        raise Problem(422, "A crew needs a name.", "name")
    if problem := position_problem(wanted.depot_lat, wanted.depot_lon, None):
        raise Problem(422, problem, "depot_lat")
    with context.database.write() as connection:
        upsert(connection, crews, [{"name": name, "description": wanted.model_dump(mode="json")}])
        note(connection, caller, "crew_saved", name)
    return Crew(name=name, **dict(wanted))


@router.delete("/{name:path}", status_code=204)
def remove_crew(context: ContextDep, caller: Operator, name: str) -> None:
    """Its work orders keep its name."""
    with context.database.write() as connection:
        if not connection.execute(crews.delete().where(crews.c.name == name)).rowcount:
            raise Problem(404, "There is no such crew.", "name")
        note(connection, caller, "crew_removed", name)
