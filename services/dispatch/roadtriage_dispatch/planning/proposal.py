"""A proposed plan: from the crews and the waiting defects to routes with their times."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple, get_args
from zoneinfo import ZoneInfo

import numpy as np
import sqlalchemy as sql
from pydantic import BaseModel, Field

from roadtriage_contracts.city import city_map
from roadtriage_contracts.policy import current_policy, due_at
from roadtriage_contracts.ranked_defects import DEFECTS
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.prioritise import members
from roadtriage_contracts.work_orders import OrderState
from roadtriage_core import geo
from roadtriage_core.arrays import Floats
from roadtriage_core.context import Context
from roadtriage_core.damage import Damage, Severity, State
from roadtriage_core.database import Record
from roadtriage_core.web import Problem
from roadtriage_dispatch.crews import Crew, Weekday, all_crews
from roadtriage_dispatch.planning import routing, travel
from roadtriage_dispatch.tables import work_orders

MAX_CANDIDATES = 2000
MAX_LEFT_OUT = 2000
CrewDay = tuple[str, date]


class Waiting(BaseModel):
    defect_id: str
    damage_class: Damage
    severity: Severity | None
    lat: float
    lon: float
    address: str | None
    score: float
    due_at: datetime | None


class PlannedStop(Waiting):
    done_at: datetime
    late: bool


class LeftOut(Waiting):
    reason: Literal["no_time", "no_crew"] = Field(description="`no_crew`: none of the crews does this kind of repair.")
    late: bool = Field(description="Its deadline is past by the end of the plan.")


class Route(BaseModel):
    crew: str
    day: date
    depot_lat: float
    depot_lon: float
    stops: list[PlannedStop]
    distance_m: int
    hours: float = Field(description="From the depot and back.")
    hours_available: float


class Plan(BaseModel):
    routes: list[Route]
    priority: float = Field(description="The sum of the scores that it repairs, without what emergencies add.")
    deadlines_missed: int = Field(description="Of the waiting defects that are due by the end of the plan.")
    left_out_count: int
    left_out: list[LeftOut] = Field(description=f"The {MAX_LEFT_OUT:,} most urgent at most.")
    busy: list[CrewDay] = Field(description="The crews' days that were skipped, since they have an open order.")
    along_streets: bool = Field(description="False while distances are estimated from straight lines.")


class Situation(NamedTuple):
    crews: dict[str, Crew]
    waiting: dict[str, Waiting]
    """The most urgent first."""
    busy: set[CrewDay]
    zone: ZoneInfo


def situation(context: Context, districts: Sequence[str] = ()) -> Situation:
    ranked = DEFECTS.add_columns(members.c.terms).where(members.c.score.is_not(None), defects.c.state == State.OPEN)
    planned = sql.select(work_orders.c.crew, work_orders.c.planned_for).where(work_orders.c.state == OrderState.OPEN)
    with context.database.read() as connection:
        rows = connection.execute(ranked.where(defects.c.district.in_(districts)) if districts else ranked).all()
        policy, crews = current_policy(connection, context.settings), all_crews(connection)
        busy = {(crew, day) for crew, day in connection.execute(planned)}
    rows = sorted(rows, key=lambda row: (-row.score, row.first_reported_at, row.id))
    return Situation(crews, {row.id: _waiting(row, due_at(policy, row)) for row in rows}, busy, context.timezone())


def propose(context: Context, now: Situation, crew_names: Sequence[str], days: Sequence[date]) -> Plan:
    crews = [crew_named(now, name) for name in dict.fromkeys(crew_names)]
    wanted = [
        (it.name, day) for day in sorted(set(days)) for it in crews if get_args(Weekday)[day.weekday()] in it.weekdays
    ]
    if not (free := [each for each in wanted if each not in now.busy]):
        cause = "have an open work order on each of these days" if wanted else "do not work on these days"
        raise Problem(422, f"The crews {cause}.", "days")
    end = max(_start(now, *each) + timedelta(hours=now.crews[each[0]].hours) for each in free)
    candidates = _candidates(
        [it for it in now.waiting.values() if any(it.damage_class in crew.minutes for crew in crews)], end
    )
    shifts, jobs, distances_m = _problem(context, now, free, candidates)
    routes = routing.plan(shifts, jobs, distances_m)
    chosen = {each: [candidates[at].defect_id for at in route] for each, route in zip(free, routes, strict=True)}
    return timed(context, now, chosen).model_copy(update={"busy": [each for each in wanted if each in now.busy]})


def timed(context: Context, now: Situation, routes: dict[CrewDay, list[str]]) -> Plan:
    """The plan that these routes make, whoever chose them."""
    planned = [name for ids in routes.values() for name in ids]
    if any(name not in now.waiting for name in planned):
        raise Problem(409, "A stop has been closed or given to a crew since the plan was made. Plan again.", "routes")
    if len(set(planned)) < len(planned):
        raise Problem(422, "A defect is in the plan twice.", "routes")
    rows = {name: at for at, name in enumerate(planned)}
    shifts, jobs, distances_m = _problem(context, now, list(routes), [now.waiting[name] for name in planned])
    shown = []
    for ((name, day), ids), shift in zip(routes.items(), shifts, strict=True):
        crew, route = now.crews[name], [rows[it] for it in ids]
        if unable := {now.waiting[it].damage_class for it in ids} - crew.minutes.keys():
            raise Problem(422, f"{name} does not repair a {min(unable).replace('_', ' ')}.", "routes")
        *done_s, back_s = routing.finish_times_s(shift, jobs, route, distances_m)
        stops = [
            _stop(now.waiting[it], datetime.fromtimestamp(round(at), UTC)) for it, at in zip(ids, done_s, strict=True)
        ]
        length_m = round(distances_m[[shift.depot, *route], [*route, shift.depot]].sum())
        hours = {"hours": round((back_s - shift.start_s) / 3600, 2), "hours_available": crew.hours}
        shown.append(
            Route(
                crew=name,
                day=day,
                depot_lat=crew.depot_lat,
                depot_lon=crew.depot_lon,
                stops=stops,
                distance_m=length_m,
                **hours,
            )
        )
    end = datetime.fromtimestamp(max(shift.start_s + shift.length_s for shift in shifts), UTC)
    return _summed(now, shown, end, along_streets=city_map(context).streets is not None)


def crew_named(now: Situation, name: str) -> Crew:
    if name not in now.crews:
        raise Problem(422, f"There is no crew called {name}.", "crews")
    return now.crews[name]


def _waiting(row: Record, due: datetime | None) -> Waiting:
    score = round(row.score - row.terms.get(Severity.EMERGENCY, 0), 6)
    return Waiting.model_validate(row._asdict() | {"defect_id": row.id, "score": score, "due_at": due})


def _start(now: Situation, crew: str, day: date) -> datetime:
    return datetime.combine(day, crew_named(now, crew).starts_at, now.zone)


def _candidates(waiting: list[Waiting], end: datetime) -> list[Waiting]:
    """From a long backlog: what is urgent, and then the places where a crew can do most without driving far."""
    if len(waiting) <= MAX_CANDIDATES:
        return waiting
    start, cubes = datetime.now(UTC), [geo.cube(it.lat, it.lon) for it in waiting]
    nearby: Counter[int] = Counter(cubes)

    def rank(at: int) -> tuple[bool, bool, float]:
        own = waiting[at]
        return (
            own.severity != Severity.EMERGENCY,
            not (own.due_at and start < own.due_at <= end),
            -own.score * nearby[cubes[at]] ** 0.5,
        )

    return [waiting[at] for at in sorted(range(len(waiting)), key=rank)[:MAX_CANDIDATES]]


def _problem(
    context: Context, now: Situation, crew_days: list[CrewDay], waiting: list[Waiting]
) -> tuple[list[routing.Shift], list[routing.Job], Floats]:
    crews = {name: crew_named(now, name) for name, _ in crew_days}
    points = [*((it.lat, it.lon) for it in waiting), *((crew.depot_lat, crew.depot_lon) for crew in crews.values())]
    depots = {name: at for at, name in enumerate(crews, len(waiting))}
    shifts = [
        routing.Shift(
            depots[name],
            _start(now, name, day).timestamp(),
            3600 * crew.hours,
            crew.speed_kmh / 3.6,
            {str(k): v for k, v in crew.minutes.items()},
        )
        for name, day in crew_days
        for crew in [crews[name]]
    ]
    jobs = [
        routing.Job(
            it.damage_class, it.score, it.due_at.timestamp() if it.due_at else None, it.severity == Severity.EMERGENCY
        )
        for it in waiting
    ]
    return shifts, jobs, travel.distances_m(city_map(context).streets, np.array(points))


def _stop(waiting: Waiting, done_at: datetime) -> PlannedStop:
    return PlannedStop(**dict(waiting), done_at=done_at, late=bool(waiting.due_at and waiting.due_at < done_at))


def _summed(now: Situation, routes: list[Route], end: datetime, *, along_streets: bool) -> Plan:
    stops = {stop.defect_id: stop for route in routes for stop in route.stops}
    doable = {damage for route in routes for damage in now.crews[route.crew].minutes}
    left = [it for name, it in now.waiting.items() if name not in stops]
    late = {it.defect_id for it in left if it.due_at and it.due_at <= end}
    left.sort(key=lambda it: (it.severity != Severity.EMERGENCY, it.defect_id not in late))
    return Plan(
        routes=routes,
        priority=round(sum(stop.score for stop in stops.values()), 6),
        deadlines_missed=len(late) + sum(stop.late for stop in stops.values()),
        left_out_count=len(left),
        left_out=[
            LeftOut(**dict(it), reason="no_time" if it.damage_class in doable else "no_crew", late=it.defect_id in late)
            for it in left[:MAX_LEFT_OUT]
        ],
        busy=[],
        along_streets=along_streets,
    )
