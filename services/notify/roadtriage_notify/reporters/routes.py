"""Following a report, and seeing what is known nearby."""

from datetime import datetime
from typing import Annotated

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel

from roadtriage_contracts.reporters import Token, linked, token_hash
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.ingest import reporters
from roadtriage_core import geo
from roadtriage_core.damage import Damage, State
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.web import ContextDep, Submitter
from roadtriage_notify.reporters.progress import REPORTS, Progress, progress, report_for

NEARBY_M = 150
MAX_NEARBY = 20

router = APIRouter(prefix="/api/v1/intake", tags=["intake"])


class KnownDefect(BaseModel):
    id: str
    damage_class: Damage
    lat: float
    lon: float
    address: str | None
    distance_m: int
    first_reported_at: datetime


@router.get("/reports/{report_id:path}/progress")
def read_progress(context: ContextDep, caller: Submitter, report_id: str) -> Progress:
    """What became of one of the caller's own reports, or of any with the scope `read`."""
    with context.database.read() as connection:
        return progress(connection, report_for(connection, caller, report_id))


@router.post("/citizen-reports/status")
def read_citizen_report(context: ContextDep, link: Token) -> Progress:
    """What became of the report. It is a POST so that the token stays out of proxies' logs."""
    with context.database.read() as connection:
        own = REPORTS.where(reporters.c.token_hash == token_hash(link.token.strip()))
        return progress(connection, linked(connection.execute(own).first()))


@router.get("/nearby")
def list_nearby_defects(
    context: ContextDep, lat: Annotated[Lat, Query()], lon: Annotated[Lon, Query()]
) -> list[KnownDefect]:
    """The nearest open defects within 150 m."""
    query = sql.select(defects).where(defects.c.cube.in_(geo.cubes_within(lat, lon, NEARBY_M)))
    with context.database.read() as connection:
        # Filtered here, since SQLite would rather use the index on state, which most defects share.
        rows = [row for row in connection.execute(query) if row.state == State.OPEN]
    distances_m = geo.distance_m(np.array([lat, lon]), np.array([(row.lat, row.lon) for row in rows]).reshape(-1, 2))
    return [
        KnownDefect.model_validate({**rows[at]._asdict(), "distance_m": round(distances_m[at])})
        for at in np.argsort(distances_m, kind="stable")[:MAX_NEARBY]
        if distances_m[at] <= NEARBY_M
    ]
