"""Which clusters a budget pays for."""

from decimal import Decimal
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from roadtriage_contracts.policy import current_policy
from roadtriage_contracts.views.prioritise import RANK_ORDER, clusters
from roadtriage_core.damage import Damage
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1/budget", tags=["planning"])
CLASSES = frozenset(Damage)
RANKED = sql.select(*clusters.c["id", "name", "priority", "defect_count", "terms"]).order_by(*RANK_ORDER)


class PricedCluster(BaseModel):
    id: str
    name: str | None
    rank: int
    priority: float
    defect_count: int
    cost: float


class Budget(BaseModel):
    amount: float
    spent: float
    cost_of_all: float = Field(description="Of every cluster that waits for a crew.")
    cluster_count: int = Field(description="How many wait, whether they fit or not.")
    clusters: list[PricedCluster] = Field(description="Those that fit, by rank.")


@router.get("")
def plan_budget(context: ContextDep, _: Reader, amount: Annotated[float, Query(ge=0, le=1e15)]) -> Budget:
    """Goes down the ranking, and takes each cluster that the rest of the money still pays for."""
    with context.database.read() as connection:
        policy, ranked = current_policy(connection, context.settings), connection.execute(RANKED).all()
    counts = [{term["name"]: term["count"] for term in row.terms if term["name"] in CLASSES} for row in ranked]
    if unpriced := sorted({name for each in counts for name in each} - set(policy.unit_costs)):
        raise Problem(409, f"The policy has no unit cost for {', '.join(unpriced)}.", "unit_costs")
    unit_costs, trip_cost = {name: _money(cost) for name, cost in policy.unit_costs.items()}, _money(policy.trip_cost)
    costs = [trip_cost + sum(unit_costs[name] * count for name, count in each.items()) for each in counts]
    left, fitting = _money(amount), []
    for rank, (row, cost) in enumerate(zip(ranked, costs, strict=True), 1):
        if cost <= left:
            left -= cost
            fitting.append(PricedCluster(**row._asdict(), rank=rank, cost=float(cost)))
    spent, cost_of_all = float(_money(amount) - left), float(sum(costs))
    return Budget(amount=amount, spent=spent, cost_of_all=cost_of_all, cluster_count=len(ranked), clusters=fitting)


def _money(amount: float) -> Decimal:
    """As it was typed, so that three repairs at 0.1 fit in 0.3."""
    return Decimal(repr(amount))
