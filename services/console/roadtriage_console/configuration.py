"""What the pages must know of the city, and the part of that which an administrator sets in the console."""

from zoneinfo import available_timezones

from fastapi import APIRouter
from pydantic import BaseModel, Field

from roadtriage_contracts.city import AREA_FOLLOWS_LAYERS, NAME, SET_UP, city_facts, service_area
from roadtriage_core.damage import Damage
from roadtriage_core.database import upsert
from roadtriage_core.database.shared_tables import city
from roadtriage_core.text import Line
from roadtriage_core.web import Admin, ContextDep, Problem, Reader, note

router = APIRouter(prefix="/api/v1/configuration", tags=["map"])


class Configuration(BaseModel):
    name: str | None = Field(description="The city's.")
    set_up: bool = Field(description="An administrator has gone through the first steps.")
    area_follows_layers: bool
    base_map_url: str | None
    service_area: tuple[float, float, float, float] | None = Field(description="West, south, east, north.")
    timezone: str
    timezone_chosen: bool = Field(description="False while it is UTC only because nobody has said otherwise.")
    min_confidence: float = Field(description="No weaker detection is kept.")
    classes: list[Damage]


class Change(BaseModel, extra="forbid", str_strip_whitespace=True):
    name: Line | None = None
    set_up: bool | None = None
    area_follows_layers: bool | None = Field(
        None, description="The service area is then that of streets and districts."
    )


class Zone(BaseModel, extra="forbid"):
    timezone: str = Field(max_length=100, description="As `America/Chicago`.")


@router.get("")
def read_configuration(context: ContextDep, _: Reader) -> Configuration:
    facts = city_facts(context)
    return Configuration(
        **context.settings.model_dump(include={"base_map_url", "min_confidence"}),
        name=facts.get(NAME) or None,
        set_up=bool(facts.get(SET_UP)),
        area_follows_layers=bool(facts.get(AREA_FOLLOWS_LAYERS)),
        service_area=service_area(context),
        timezone=context.timezone().key,
        timezone_chosen=context.chosen_timezone() is not None,
        classes=list(Damage),
    )


@router.patch("")
def change_configuration(context: ContextDep, caller: Admin, given: Change) -> Configuration:
    """What is left out stays."""
    changes = given.model_dump(exclude_none=True)
    with context.database.write() as connection:
        upsert(connection, city, [{"name": name, "value": str(value or "")} for name, value in changes.items()])
        note(connection, caller, "city_changed", "", given.model_dump_json(exclude_none=True))
    return read_configuration(context, caller)


@router.put("/timezone", status_code=204)
def set_timezone(context: ContextDep, caller: Admin, given: Zone) -> None:
    """Rows that were imported in another zone take their right times when they are imported again."""
    if "timezone" in context.settings.model_fields_set:
        raise Problem(409, "The server's setting ROADTRIAGE_TIMEZONE names the zone. Change it there.", "timezone")
    if given.timezone not in available_timezones():
        raise Problem(422, "There is no such time zone. Write it as America/Chicago.", "timezone")
    with context.database.write() as connection:
        upsert(connection, city, [{"name": "timezone", "value": given.timezone}])
        note(connection, caller, "timezone_set", "", given.timezone)
