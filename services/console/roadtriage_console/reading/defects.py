"""Defects, each with all that is known about it."""

from collections.abc import Sequence
from urllib.parse import quote

import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import Connection

from roadtriage_console.oversight.history import entries_about
from roadtriage_console.reading.filters import FilterDep, Limit, Offset, Page, count
from roadtriage_console.reading.reports import load_reports
from roadtriage_console.reading.shapes import Defect, Report, Term
from roadtriage_contracts import ranked_defects
from roadtriage_contracts.history import Entry
from roadtriage_contracts.versions import version_of
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.dispatch import stops
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.prioritise import members
from roadtriage_contracts.work_orders import HOLDS
from roadtriage_core.damage import State
from roadtriage_core.database import Record, execute_where_in
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1/defects", tags=["defects"])
MAX_REPORTS = 100
MAX_ENTRIES = 200

_sent = defects.alias()
_ORDER = (
    sql.select(stops.c.work_order_id)
    .where(stops.c.defect_id == _sent.c.id, (_sent.c.id == defects.c.id) | (_sent.c.merged_into == defects.c.id))
    .where(HOLDS | (stops.c.decision_id.is_not(None) & (defects.c.state != State.OPEN)))
    .order_by(HOLDS.desc())
    .limit(1)
)
DEFECTS = ranked_defects.DEFECTS.add_columns(
    members.c.terms, _ORDER.scalar_subquery().label("work_order_id"), version_of(defects.c.id)
)
_SEEN_IN = sql.select(sightings.c.report).where(sightings.c.defect_id == sql.bindparam("id"))
_REPORT_IDS = sql.select(reports.c.id).where(reports.c.number.in_(_SEEN_IN))
_REPORT_IDS = _REPORT_IDS.order_by(reports.c.photo_key.is_(None), reports.c.number.desc())


class DefectDetail(Defect):
    terms: list[Term] = Field(description="What the score is the sum of.")
    reports: list[Report] = Field(description=f"{MAX_REPORTS} at most: those with a photo first, then the latest.")
    history: list[Entry] = Field(description=f"The latest {MAX_ENTRIES}, the newest first.")


def find_defect(connection: Connection, defect_id: str, field: str = "defect_id") -> Record:
    if row := connection.execute(DEFECTS.where(defects.c.id == defect_id)).first():
        return row
    raise Problem(404, f"There is no defect {defect_id}.", field)


def load_defects(connection: Connection, ids: Sequence[str]) -> dict[str, Defect]:
    return {row.id: Defect.model_validate(row) for row in execute_where_in(connection, DEFECTS, defects.c.id, ids)}


def survivor(connection: Connection, defect_id: str, field: str = "defect_id") -> Record:
    row = find_defect(connection, defect_id, field)
    return find_defect(connection, row.merged_into) if row.merged_into else row


def report_ids(connection: Connection, defect_id: str, limit: int | None = None) -> Sequence[str]:
    """Those with a photo first, then the latest."""
    return connection.scalars(_REPORT_IDS.limit(limit), {"id": defect_id}).all()


@router.get("")
def list_defects(
    context: ContextDep, _: Reader, chosen: FilterDep, limit: Limit = 50, offset: Offset = 0
) -> Page[Defect]:
    """The most recently reported first."""
    ids = sql.select(defects.c.id).where(*chosen.of_defects())
    order = (defects.c.first_reported_at.desc(), defects.c.id)
    with context.database.read() as connection:
        rows = connection.execute(
            DEFECTS.where(defects.c.id.in_(ids.order_by(*order).limit(limit).offset(offset))).order_by(*order)
        )
        return Page(items=[Defect.model_validate(row) for row in rows], total=count(connection, ids))


@router.get("/{defect_id}", responses={307: {"description": "It was merged; `Location` names the survivor."}})
def read_defect(context: ContextDep, _: Reader, defect_id: str) -> DefectDetail:
    with context.database.read() as connection:
        row = find_defect(connection, defect_id)
        if row.merged_into:  # Not a permanent redirect, since a split can bring the id back.
            location = {"Location": f"{router.prefix}/{quote(row.merged_into)}"}
            raise Problem(307, f"The defect was merged into {row.merged_into}.", headers=location)
        return defect_detail(connection, row)


def defect_detail(connection: Connection, row: Record) -> DefectDetail:
    more = {
        "terms": [Term(name=name, count=1, value=value) for name, value in (row.terms or {}).items()],
        "reports": load_reports(connection, report_ids(connection, row.id, MAX_REPORTS)),
        "history": entries_about(connection, row.id, MAX_ENTRIES),
    }
    return DefectDetail.model_validate(row._asdict() | more)
