"""The query parameters that choose defects, the same for lists, the map and downloads."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import sqlalchemy as sql
from fastapi import Depends, Query
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import ColumnElement, Table

from roadtriage_contracts.districts import Districts
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core.damage import Damage, State
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.web import ContextDep, Problem

MAX_NUMBER = 2**53
Item = TypeVar("Item")
Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, le=MAX_NUMBER)]
Day = Annotated[date | None, Query(description="Of the first report, inclusive, in the server's time zone.")]
_EDGES = TypeAdapter(tuple[Lon, Lat, Lon, Lat])


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="On all pages together.")


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def holds(self, table: Table) -> ColumnElement[bool]:
        """A box whose west is past its east lies across the 180th meridian."""
        both = sql.and_ if self.west <= self.east else sql.or_
        return table.c.lat.between(self.south, self.north) & both(table.c.lon >= self.west, table.c.lon <= self.east)


def parse_box(text: str, field: str) -> Box:
    try:
        box = Box(*_EDGES.validate_python(text.split(",")))
    except ValidationError:
        box = None
    if box is None or box.south > box.north:
        raise Problem(422, f"{field} must be west,south,east,north in degrees, longitude first.", field)
    return box


@dataclass(frozen=True)
class Filter:
    classes: tuple[Damage, ...]
    states: tuple[State, ...]
    verified: bool | None
    since: datetime | None
    until: datetime | None
    box: Box | None
    districts: tuple[str, ...] = ()

    def of_defects(self) -> list[ColumnElement[bool]]:
        return [defects.c.state.in_(self.states), *self._but_state()]

    @property
    def is_everything_open(self) -> bool:
        return State.OPEN in self.states and not self._but_state()

    def _but_state(self) -> list[ColumnElement[bool]]:
        wanted: list[Any] = [
            defects.c.damage_class.in_(self.classes) if self.classes else None,
            None if self.verified is None else defects.c.confidence.is_not(None) == self.verified,
            self.since and defects.c.first_reported_at >= self.since,
            self.until and defects.c.first_reported_at <= self.until,
            defects.c.district.in_(self.districts) if self.districts else None,
            self.box and self.box.holds(defects),
        ]
        return [condition for condition in wanted if condition is not None]


def _filter(
    context: ContextDep,
    district: Districts,
    damage_class: Annotated[tuple[Damage, ...], Query(description="Repeatable; all by default.")] = (),
    state: Annotated[tuple[State, ...], Query(description="Repeatable.")] = (State.OPEN,),
    verified: Annotated[bool | None, Query(description="Whether a photo shows the damage.")] = None,
    since: Day = None,
    until: Day = None,
    bbox: Annotated[str | None, Query(description="`west,south,east,north` in degrees.")] = None,
) -> Filter:
    if since and until and since > until:
        raise Problem(422, "since is later than until.", "since")

    def moment(day: date | None, clock: time, field: str) -> datetime | None:
        if day and not date.min.year < day.year < date.max.year:  # In UTC it could fall off the calendar.
            raise Problem(422, f"{field} has the year {day.year}, which is out of range.", field)
        return datetime.combine(day, clock, context.timezone()) if day else None

    period = moment(since, time.min, "since"), moment(until, time.max, "until")
    return Filter(damage_class, state, verified, *period, parse_box(bbox, "bbox") if bbox else None, district)


FilterDep = Annotated[Filter, Depends(_filter)]


def count(connection: sql.Connection, query: sql.Select[Any]) -> int:
    counted = query.with_only_columns(sql.func.count(), maintain_column_froms=True).order_by(None)
    return connection.execute(counted).scalar_one()
