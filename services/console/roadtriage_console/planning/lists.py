"""The defects that a sum over clusters can hide: lone potholes, and those past their deadline."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage.v1.planning_pb2 import Policy
from roadtriage_console.reading.filters import FilterDep
from roadtriage_contracts.policy import current_policy, due_at
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.prioritise import clusters, members
from roadtriage_contracts.work_orders import DISPATCHED
from roadtriage_core.damage import Damage, State
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/lists", tags=["planning"])
MAX_LONE_CLUSTER = 2
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class ListedDefect(BaseModel):
    id: str
    damage_class: Damage
    lat: float
    lon: float
    address: str | None
    district: str | None
    first_reported_at: datetime
    due_at: datetime | None
    score: float | None
    terms: dict[str, float] | None = Field(description="What the score is the sum of.")
    cluster_id: str | None
    work_order_id: str | None


class DefectList(BaseModel):
    total: int
    items: list[ListedDefect]


@router.get("/lone-potholes")
def lone_potholes(
    context: ContextDep, _: Reader, chosen: FilterDep, limit: Limit = 100, offset: Offset = 0
) -> DefectList:
    """Potholes in a cluster of one or two defects, the longest waiting first."""
    small = sql.select(clusters.c.id).where(clusters.c.defect_count <= MAX_LONE_CLUSTER)
    alone = sql.select(members.c.defect_id).where(members.c.cluster_id.in_(small))
    lone = sql.and_(defects.c.id.in_(alone), defects.c.damage_class == Damage.POTHOLE, *chosen.of_defects())
    with context.database.read() as connection:
        return _listed(connection, current_policy(connection, context.settings), lone, limit, offset)


@router.get("/overdue")
def overdue(context: ContextDep, _: Reader, chosen: FilterDep, limit: Limit = 100, offset: Offset = 0) -> DefectList:
    """Open defects past their deadline, with a crew or not, the longest waiting first."""
    now = datetime.now(UTC)
    with context.database.read() as connection:
        policy = current_policy(connection, context.settings)
        late = (
            (defects.c.damage_class == name) & (defects.c.first_reported_at < now - timedelta(days))
            for name, days in policy.deadline_days.items()
        )
        past = sql.func.coalesce(defects.c.deadline_at < now, sql.or_(sql.false(), *late))
        passing = sql.and_(defects.c.state == State.OPEN, past, *chosen.of_defects())
        return _listed(connection, policy, passing, limit, offset)


def _listed(connection: Connection, policy: Policy, condition: Any, limit: int, offset: int) -> DefectList:
    total = connection.execute(sql.select(sql.func.count()).select_from(defects).where(condition)).scalar_one()
    oldest_first = (defects.c.first_reported_at, defects.c.id)
    ids = connection.scalars(
        sql.select(defects.c.id).where(condition).order_by(*oldest_first).limit(limit).offset(offset)
    ).all()
    page = sql.select(defects, members.c.score, members.c.terms, members.c.cluster_id).where(defects.c.id.in_(ids))
    page = page.outerjoin(members, members.c.defect_id == defects.c.id).order_by(*oldest_first)
    sent = connection.execute(DISPATCHED.where(DISPATCHED.selected_columns.current_id.in_(ids)))
    order_of, items = {stop.current_id: stop.work_order_id for stop in sent}, []
    for row in connection.execute(page):
        items.append(ListedDefect(**row._asdict(), due_at=due_at(policy, row), work_order_id=order_of.get(row.id)))
    return DefectList(total=total, items=items)
