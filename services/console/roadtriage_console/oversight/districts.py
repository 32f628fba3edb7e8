"""What a councillor asks: how many were reported, repaired and overdue in my district, and how long did they wait?"""

import time
from datetime import date, datetime, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from roadtriage.v1.planning_pb2 import Policy
from roadtriage_console.reading.mirror import Mirror, Rows
from roadtriage_contracts.city import city_map
from roadtriage_contracts.districts import Districts
from roadtriage_contracts.policy import current_policy
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core.arrays import Floats
from roadtriage_core.damage import Damage, State
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1/districts/report", tags=["oversight"])
DAY_S = 86_400
USUAL_PERIOD, LONGEST_BY_WEEK = timedelta(days=364), timedelta(weeks=27)
Day = Annotated[
    date | None, Query(ge=date(1990, 1, 1), le=date(2100, 1, 1), description="Inclusive, in the city's zone.")
]

_times = (
    sql.cast(sql.extract("epoch", defects.c[name]), sql.Double)
    for name in ("first_reported_at", "closed_at", "deadline_at")
)
_class = sql.case({damage: number for number, damage in enumerate(Damage)}, value=defects.c.damage_class)
_LIVES = Mirror(
    sql.select(*defects.c["id", "district"], _class, defects.c.state == State.REPAIRED, *_times).where(
        defects.c.state.not_in([State.MERGED, State.WITHDRAWN, State.DISMISSED, State.DUPLICATE])
    ),
    district="O",
    damage_class="u1",
    repaired="?",
    first_s="f8",
    closed_s="f8",  # NaN while it is open.
    deadline_s="f8",
)


class Figures(BaseModel):
    district: str | None = Field(description="Null for the defects that lie in none, and for the whole city.")
    reported: int = Field(description="Defects that were first reported in the period.")
    repaired: int
    repaired_late: int = Field(description="Of those, the ones that were past their deadline.")
    median_days_to_repair: float | None
    open: int = Field(description="At the end of the period.")
    overdue: int = Field(description="Of those, the ones that were past their deadline.")
    median_days_open: float | None


class Step(BaseModel):
    start: date
    reported: int
    repaired: int


class DistrictReport(BaseModel):
    since: date
    until: date
    city: Figures
    districts: list[Figures]
    trend: list[Step] = Field(description="For the chosen districts, by week or, over half a year, by month.")


@router.get("")
def report_on_districts(
    context: ContextDep, _: Reader, chosen: Districts, since: Day = None, until: Day = None
) -> DistrictReport:
    """By default the last year. Duplicates and dismissed defects do not count, and deadlines are today's policy's."""
    zone = context.timezone()
    until = until or datetime.now(zone).date()
    if (since := since or until - USUAL_PERIOD) > until:
        raise Problem(422, "The period ends before it starts.", "since")
    with context.database.read() as connection:
        lives, policy = _LIVES.rows(connection), current_policy(connection, context.settings)
        known = city_map(context, connection).districts
    period_s = _midnight_s(since, zone), min(_midnight_s(until + timedelta(1), zone), time.time())
    lives = lives[(lives["first_s"] < period_s[1]) & ~(lives["closed_s"] < period_s[0])]
    numbers: dict[str | None, int] = {name: at for at, name in enumerate([None, *(known.listed if known else ())])}
    home = np.array([numbers.get(name, 0) for name in lives["district"].tolist()], int)
    each = [_figures(name, lives[home == number], period_s, policy) for name, number in numbers.items()]
    outside = each[:1] if known and (home == 0).any() else []
    watched = lives[np.isin(home, [numbers.get(name, -1) for name in chosen])] if chosen else lives
    return DistrictReport(
        since=since,
        until=until,
        city=_figures(None, lives, period_s, policy),
        districts=each[1:] + outside,
        trend=_trend(watched, since, until, zone),
    )


def _figures(name: str | None, lives: Rows, period_s: tuple[float, float], policy: Policy) -> Figures:
    start_s, end_s = period_s
    is_open, repaired = ~(lives["closed_s"] < end_s), lives["repaired"] & (lives["closed_s"] < end_s)
    days = (np.where(is_open, end_s, lives["closed_s"]) - lives["first_s"]).clip(0) / DAY_S
    allowed = np.array([policy.deadline_days.get(damage, np.inf) for damage in Damage])[lives["damage_class"]]
    late = days > np.where(np.isnan(lives["deadline_s"]), allowed, (lives["deadline_s"] - lives["first_s"]) / DAY_S)
    return Figures(
        district=name,
        reported=(lives["first_s"] >= start_s).sum(),
        repaired=repaired.sum(),
        repaired_late=(repaired & late).sum(),
        median_days_to_repair=_median(days[repaired]),
        open=is_open.sum(),
        overdue=(is_open & late).sum(),
        median_days_open=_median(days[is_open]),
    )


def _trend(lives: Rows, since: date, until: date, zone: ZoneInfo) -> list[Step]:
    days = [since + timedelta(offset) for offset in range(1, (until - since).days + 1)]
    by_week = until - since <= LONGEST_BY_WEEK
    starts = [since, *(day for day in days if (day.weekday() == 0 if by_week else day.day == 1))]
    edges_s = [_midnight_s(day, zone) for day in (*starts, until + timedelta(1))]
    times: tuple[Any, ...] = lives["first_s"], lives["closed_s"][lives["repaired"]]
    reported, repaired = (np.diff(np.searchsorted(np.sort(each), edges_s)).tolist() for each in times)
    return [Step(start=day, reported=a, repaired=b) for day, a, b in zip(starts, reported, repaired, strict=True)]


def _midnight_s(day: date, zone: ZoneInfo) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()


def _median(days: Floats) -> float | None:
    return round(float(np.median(days)), 1) if len(days) else None
