"""Planning the week. A plan is not stored: the supervisor changes it, has it timed again, and sends it."""

import threading
from datetime import date
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from roadtriage_contracts.districts import Districts
from roadtriage_core.web import ContextDep, Operator, Problem, max_body
from roadtriage_dispatch import orders
from roadtriage_dispatch.order_book import editing
from roadtriage_dispatch.planning import proposal
from roadtriage_dispatch.planning.proposal import MAX_CANDIDATES, CrewDay, Plan
from roadtriage_dispatch.shapes import CrewName, Id, WorkOrderSummary

router = APIRouter(prefix="/api/v1/plans", tags=["work orders"])
MAX_CREWS, MAX_DAYS = 30, 14
MAX_PLAN_BYTES = 500_000
Day = Annotated[date, Field(ge=date(1990, 1, 1), le=date(2100, 1, 1))]

_searching = threading.Lock()


class Week(BaseModel, extra="forbid"):
    crews: list[CrewName] = Field(min_length=1, max_length=MAX_CREWS)
    days: list[Day] = Field(min_length=1, max_length=MAX_DAYS, description="A crew works those of its own weekdays.")


class ChosenRoute(BaseModel, extra="forbid"):
    crew: CrewName
    day: Day
    defect_ids: list[Id] = Field(max_length=500, description="In visiting order.")


class ChosenRoutes(BaseModel, extra="forbid"):
    routes: list[ChosenRoute] = Field(min_length=1, max_length=MAX_CREWS * MAX_DAYS)

    def by_crew_and_day(self) -> dict[CrewDay, list[str]]:
        found = {(route.crew, route.day): route.defect_ids for route in self.routes}
        if len(found) < len(self.routes) or sum(map(len, found.values())) > 2 * MAX_CANDIDATES:
            limits = f"A plan has one route for each crew and day, and {2 * MAX_CANDIDATES:,} stops at most."
            raise Problem(422, limits, "routes")
        return found


@router.post("")
def propose_plan(context: ContextDep, _: Operator, districts: Districts, week: Week) -> Plan:
    """Searches for up to 20 s, and changes nothing."""
    if not _searching.acquire(blocking=False):
        raise Problem(429, "Another plan is being made. Try again in half a minute.", headers={"Retry-After": "30"})
    try:
        return proposal.propose(context, proposal.situation(context, districts), week.crews, week.days)
    finally:
        _searching.release()


@router.post("/check")
@max_body(MAX_PLAN_BYTES)
def check_plan(context: ContextDep, _: Operator, districts: Districts, chosen: ChosenRoutes) -> Plan:
    """Gives the times, and what is left out, for routes that a person has changed."""
    return proposal.timed(context, proposal.situation(context, districts), chosen.by_crew_and_day())


@router.post("/send", status_code=201)
@max_body(MAX_PLAN_BYTES)
def send_plan(context: ContextDep, caller: Operator, chosen: ChosenRoutes) -> list[WorkOrderSummary]:
    """Makes a work order of each route, or else of none. Sending the same plan again gives the same orders."""
    with editing(context, caller.name) as book:
        routes = chosen.by_crew_and_day().items()
        made = [orders.from_defects(book, ids, crew, day, in_this_order=True) for (crew, day), ids in routes if ids]
    return [WorkOrderSummary.model_validate(order.row) for order in made]
