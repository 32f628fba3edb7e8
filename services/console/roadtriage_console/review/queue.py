"""The review queue. An item leaves it once a person has decided, since it is worked out from the decisions."""

from collections import Counter
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.reading.defects import load_defects, report_ids
from roadtriage_console.reading.filters import Offset, Page
from roadtriage_console.reading.reports import load_reports
from roadtriage_console.reading.shapes import Defect, Report
from roadtriage_console.review.flagged import Flag, flagged_reports
from roadtriage_console.review.lookalikes import Lookalikes, lookalikes, page_of, touching
from roadtriage_contracts.districts import Districts, defects_in, reports_in
from roadtriage_contracts.views.dedupe import matches, sightings
from roadtriage_core.web import ContextDep, Reader

router = APIRouter(prefix="/api/v1/review", tags=["review"])
Limit = Annotated[int, Query(ge=1, le=100)]


class QueueSize(BaseModel):
    flagged: dict[Flag, int]
    duplicates: int


class FlaggedReport(BaseModel):
    flag: Flag
    report: Report
    other_report: Report | None = Field(description="For a reused photo, the report from the other place.")
    defect: Defect | None = Field(description="For `reported_again` and `before_repair`, the closed defect.")


class Side(BaseModel):
    defect: Defect
    report: Report = Field(description="The best one to compare.")


class PossibleDuplicate(BaseModel):
    first: Side
    second: Side
    distance_m: float
    points_xyxy: list[tuple[float, float, float, float]] = Field(
        description="If the photos show one place: x, y in the first and x, y in the second, in shares of each."
    )


@router.get("")
def count_queue(context: ContextDep, _: Reader) -> QueueSize:
    with context.database.read() as connection:
        flags = Counter(each.flag for each in flagged_reports(connection))
        return QueueSize(flagged={flag: flags[flag] for flag in Flag}, duplicates=len(lookalikes(connection)))


@router.get("/flagged")
def list_flagged(
    context: ContextDep,
    _: Reader,
    districts: Districts,
    flag: Flag | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Page[FlaggedReport]:
    """The oldest first. A ruling takes a report out, as does a position, or reopening or closing again its defect."""
    with context.database.read() as connection:
        chosen = [each for each in flagged_reports(connection) if flag in (None, each.flag)]
        if districts:
            inside = set(connection.scalars(reports_in(districts)))
            chosen = [each for each in chosen if each.number in inside]
        page = chosen[offset : offset + limit]
        ids = [name for each in page for name in (each.report_id, each.other_report_id) if name]
        report = {each.id: each for each in load_reports(connection, ids)}
        defect = load_defects(connection, [each.defect_id for each in page if each.defect_id])
        items = [
            FlaggedReport(
                flag=each.flag,
                report=report[each.report_id],
                other_report=report[each.other_report_id] if each.other_report_id else None,
                defect=defect[each.defect_id] if each.defect_id else None,
            )
            for each in page
        ]
    return Page(items=items, total=len(chosen))


@router.get("/duplicates")
def list_duplicates(
    context: ContextDep, _: Reader, districts: Districts, limit: Limit = 20, offset: Offset = 0
) -> Page[PossibleDuplicate]:
    """Open defects of one family within 15 m. Merging them or keeping them apart takes a pair out."""
    with context.database.read() as connection:
        pairs = lookalikes(connection)
        if districts:
            pairs = touching(pairs, connection.scalars(defects_in(districts)).all())
        page = {pair: _best_views(connection, pair) for pair in page_of(pairs[offset : offset + limit])}
        report = {
            each.id: each for each in load_reports(connection, [name for ids, _ in page.values() for name in ids])
        }
        defect = load_defects(connection, [name for pair in page for name in pair[:2]])

        items = [
            PossibleDuplicate(
                first=Side(defect=defect[pair.defect_id], report=report[first]),
                second=Side(defect=defect[pair.other_id], report=report[second]),
                distance_m=pair.distance_m,
                points_xyxy=points_xyxy,
            )
            for pair, ((first, second), points_xyxy) in page.items()
        ]
    return Page(items=items, total=len(pairs))


_from, _to = sightings.alias(), sightings.alias()
_pair: sql.BindParameter[str] = sql.bindparam("pair", expanding=True)
_BEST_MATCH = (
    sql.select(_from.c.defect_id, _from.c.report_id, _to.c.report_id, matches.c.points_xyxy)
    .where(matches.c.report == _from.c.report, matches.c.other == _to.c.report)
    .where(_from.c.defect_id.in_(_pair), _to.c.defect_id.in_(_pair), _from.c.defect_id != _to.c.defect_id)
    .order_by(matches.c.inliers.desc())
    .limit(1)
)


def _best_views(connection: Connection, pair: Lookalikes) -> tuple[list[str], list[list[float]]]:
    """A report of each defect, and the points that match between their photos."""
    match = connection.execute(_BEST_MATCH, {"pair": list(pair[:2])}).first()
    if match is None:
        return [report_ids(connection, defect_id, 1)[0] for defect_id in pair[:2]], []
    from_defect, from_report, to_report, points_xyxy = match
    if from_defect == pair.defect_id:
        return [from_report, to_report], points_xyxy
    return [to_report, from_report], [point[2:] + point[:2] for point in points_xyxy]
