"""Reports, with their photos and road masks."""

from collections.abc import Collection, Sequence
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Query
from sqlalchemy import Connection

from roadtriage_console.exports.records import report_records
from roadtriage_console.reading.filters import Limit, Offset, Page, count
from roadtriage_console.reading.recent import until_changed
from roadtriage_console.reading.shapes import Report
from roadtriage_contracts.districts import Districts, reports_in
from roadtriage_contracts.status import REPORT_FACTS, STATUS, Status
from roadtriage_contracts.versions import version_of
from roadtriage_contracts.views.ingest import reporters, reports
from roadtriage_core.database import execute_where_in
from roadtriage_core.web import ContextDep, Problem, Reader

router = APIRouter(prefix="/api/v1", tags=["reports"])
_MORE = sql.select(reports.c.number, reporters.c.description, version_of(reports.c.id)).outerjoin(
    reporters, reporters.c.report == reports.c.number
)


def load_reports(connection: Connection, ids: Sequence[str]) -> list[Report]:
    """In the order of `ids`, without those that are unknown."""
    known = report_records(connection, ids)
    more = {
        row.number: row for row in execute_where_in(connection, _MORE, reports.c.number, (it.number for it, _ in known))
    }
    found = {}
    for facts, record in known:
        url = (key := facts.photo_key or facts.kept_preview) and f"{router.prefix}/photos/{key}"
        pictures = {"photo_url": url, "mask_url": f"{url}/mask" if url and facts.segmenter else None}
        extra = {"description": more[facts.number].description, "version": more[facts.number].version}
        extra["has_original"] = facts.photo_key is not None
        found[facts.id] = Report.model_validate(facts._asdict() | record | pictures | extra)
    return [found[report_id] for report_id in ids if report_id in found]


def load_report(connection: Connection, report_id: str) -> Report:
    if found := load_reports(connection, [report_id]):
        return found[0]
    raise Problem(404, "There is no such report.", "report_id")


@until_changed
def status_counts(connection: Connection) -> dict[Status, int]:
    each = REPORT_FACTS.with_only_columns(STATUS).subquery()
    counted = connection.execute(sql.select(each.c.status, sql.func.count()).group_by(each.c.status))
    return {Status(status): number for status, number in counted}


@router.get("/reports")
def list_reports(
    context: ContextDep,
    _: Reader,
    districts: Districts,
    status: Annotated[tuple[Status, ...], Query(description="Repeatable; all by default.")] = (),
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[Report]:
    """The latest first."""
    chosen = REPORT_FACTS.with_only_columns(reports.c.id).where(*([STATUS.in_(status)] if status else []))
    chosen = chosen.where(reports.c.number.in_(reports_in(districts))) if districts else chosen
    with context.database.read() as connection:
        total = count(connection, chosen) if districts else _total(connection, set(status))
        latest = chosen.order_by(reports.c.number.desc()).limit(limit).offset(offset)
        ids = connection.scalars(latest).all() if offset < total else []
        return Page(items=load_reports(connection, ids), total=total)


def _total(connection: Connection, statuses: Collection[Status]) -> int:
    if not statuses:
        return connection.execute(sql.select(sql.func.count()).select_from(reports)).scalar_one()
    return sum(number for status, number in status_counts(connection).items() if status in statuses)


@router.get("/reports/{report_id:path}")
def read_report(context: ContextDep, _: Reader, report_id: str) -> Report:
    with context.database.read() as connection:
        return load_report(connection, report_id)
