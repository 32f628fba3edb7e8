"""The resurfacing programme that a budget buys."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.condition.treatments import Rules
from roadtriage_console.exports.formats import csv_lines
from roadtriage_console.exports.segments import latest_scores, segments_in
from roadtriage_contracts.city import CityMap, city_facts, city_map
from roadtriage_contracts.districts import Districts
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core.damage import Damage
from roadtriage_core.database import upsert
from roadtriage_core.database.shared_tables import city as city_table
from roadtriage_core.web import ContextDep, Operator, Reader, note

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network

router = APIRouter(prefix="/api/v1", tags=["condition"])
RULES = "programme_rules"
MAX_RECURRENCES = 8
Budget = Annotated[float, Query(ge=0, le=1e13)]
_RECURRING = sql.select(defects.c.segment_id).where(
    defects.c.damage_class == Damage.POTHOLE, defects.c.recurrence_of.is_not(None), defects.c.merged_into.is_(None)
)


class Work(NamedTuple):
    segment: int
    district: str | None
    treatment: str
    condition: float
    cost: float
    gain: float


class Project(BaseModel):
    """Neighbouring segments of one street that get the same treatment."""

    street: str | None
    district: str | None
    treatment: str
    condition: float
    length_m: int
    cost: int
    segment_ids: list[str]


class DistrictShare(BaseModel):
    district: str | None
    cost: int
    share: float


class Programme(BaseModel):
    spent: int
    cost_of_all: int = Field(description="Of treating every surveyed segment that needs it.")
    projects: list[Project] = Field(description="Those that gain most for their cost come first.")
    districts: list[DistrictShare]


@router.get("/programme/rules")
def read_rules(context: ContextDep, _: Reader) -> Rules:
    return Rules.model_validate_json(city_facts(context).get(RULES, "{}"))


@router.put("/programme/rules")
def set_rules(context: ContextDep, caller: Operator, rules: Rules) -> Rules:
    """What a request leaves out returns to its default."""
    with context.database.write() as connection:
        upsert(connection, city_table, [{"name": RULES, "value": rules.model_dump_json()}])
        note(connection, caller, "treatments_changed", "")
    return rules


@router.get("/programme")
def propose_programme(context: ContextDep, caller: Reader, districts: Districts, budget: Budget) -> Programme:
    """Takes the segments that gain most for their cost, for as long as the budget covers them."""
    rules = read_rules(context, caller)
    with context.database.read() as connection:
        city = city_map(context, connection)
        needed = sorted(_needed(connection, city, districts, rules), key=lambda it: -it.gain / it.cost)
    chosen, spent, by_district = [], 0.0, defaultdict[str | None, float](float)
    for work in needed:
        if work.gain > 0 and spent + work.cost <= budget:
            chosen.append(work)
            spent += work.cost
            by_district[work.district] += work.cost
    return Programme(
        spent=round(spent),
        cost_of_all=round(sum(work.cost for work in needed)),
        projects=_projects(city.streets, chosen) if city.streets else [],
        districts=[
            DistrictShare(district=name, cost=round(cost), share=round(cost / spent, 3))
            for name, cost in sorted(by_district.items(), key=lambda it: -it[1])
        ],
    )


@router.get("/exports/programme.csv", response_class=Response)
def export_programme(context: ContextDep, caller: Reader, districts: Districts, budget: Budget) -> Response:
    projects = propose_programme(context, caller, districts, budget).projects
    rows = [list((dict(it) | {"segment_ids": " ".join(it.segment_ids)}).values()) for it in projects]
    headers = {"Content-Disposition": 'attachment; filename="programme.csv"'}
    return Response("".join(csv_lines(list(Project.model_fields), rows)), media_type="text/csv", headers=headers)


def _needed(connection: Connection, city: CityMap, districts: Districts, rules: Rules) -> Iterator[Work]:
    if (streets := city.streets) is None:
        return
    scores = {name: row.condition for name, row in latest_scores(connection).items() if row.condition is not None}
    segments, recurrences = segments_in(city, districts, scores), Counter(connection.scalars(_RECURRING))
    for at, district in zip(segments.tolist(), city.districts_of(segments), strict=True):
        condition, road_class = scores[streets.ids[at]], streets.road_classes[at]
        if treatment := rules.treatment(condition):
            area_m2 = max(streets.length_m[at], 1) * (
                streets.width_m[at] or rules.widths_m.get(road_class, rules.width_m)
            )
            uplift = rules.uplift_per_recurrence * min(recurrences[streets.ids[at]], MAX_RECURRENCES)
            gain = (
                (treatment.condition_after - condition)
                * area_m2
                * rules.class_weights.get(road_class, 1)
                * (1 + uplift)
            )
            yield Work(at, district, treatment.name, condition, area_m2 * treatment.cost_per_m2, gain)


def _projects(streets: "Network", chosen: list[Work]) -> list[Project]:
    from scipy.cluster.hierarchy import DisjointSet

    groups, meeting = DisjointSet(chosen), dict[object, Work]()
    for work in chosen:
        for node in streets.nodes[work.segment].tolist():
            groups.merge(
                work, meeting.setdefault((node, streets.street[work.segment], work.treatment, work.district), work)
            )
    projects = []
    for root in dict.fromkeys(groups[work] for work in chosen):
        works = sorted(groups.subset(root))
        lengths_m = streets.length_m[[work.segment for work in works]].clip(1)
        projects.append(
            Project(
                street=streets.name_of(root.segment) or None,
                district=root.district,
                treatment=root.treatment,
                condition=round(float(np.average([work.condition for work in works], weights=lengths_m)), 1),
                length_m=round(lengths_m.sum()),
                cost=round(sum(work.cost for work in works)),
                segment_ids=[streets.ids[work.segment] for work in works],
            )
        )
    return projects
