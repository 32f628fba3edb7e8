"""The first stage: makes a photo findable by others, or settles a report that has nothing to compare.

A photo is registered in one transaction and compared in the next. So of two photos that arrive at once, on any
replicas, the one registered second always finds the first.
"""

from typing import NamedTuple

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import DamageDetected, PhotoRegistered, ReportNoted, ReportRef
from roadtriage_contracts.views.detect import inspections
from roadtriage_contracts.views.ingest import reports
from roadtriage_core import geo
from roadtriage_core.context import Context
from roadtriage_core.database import Record, execute_where_in, insert, lock, next_number, upsert
from roadtriage_dedupe.archive import forget_signatures, signature_of, store_signatures
from roadtriage_dedupe.linking import relink
from roadtriage_dedupe.places import forget_views
from roadtriage_dedupe.regroup import LOCK, regroup
from roadtriage_dedupe.report_decisions import follow_latest
from roadtriage_dedupe.tables import labellings, placements, views

PROGRESS = (
    sql.select(reports, inspections.c.model, views.c.index_position, views.c.cube, placements.c.place)
    .add_columns(views.c.revision.label("viewed_revision"), labellings.c.at.label("labelled_at"))
    .select_from(
        reports.outerjoin(inspections, inspections.c.report == reports.c.number)
        .outerjoin(views, views.c.report == reports.c.number)
        .outerjoin(labellings, labellings.c.report == reports.c.number)
        .outerjoin(placements, placements.c.report == reports.c.number)
    )
    .order_by(reports.c.number)
)


class Finding(NamedTuple):
    report: ReportRef
    signature: bytes


class Register:
    name = "register"
    batch_size = 500

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: DamageDetected | ReportNoted) -> Finding:
        key = message.report.photo_key
        return Finding(message.report, signature_of(self._context, key) if key else b"")

    def record(self, connection: Connection, findings: list[Finding]) -> list[Message]:
        lock(connection, LOCK)
        found = {finding.report.number: finding for finding in findings}
        rows = execute_where_in(connection, PROGRESS, reports.c.number, found)
        # A photo that has not reached the detector yet comes here again once it has.
        ready = [row for row in rows if row.model or not row.photo_key]
        outdated = {row.number for row in ready if row.index_position is not None and _is_outdated(row)}
        neighbours = forget_views(connection, outdated)
        for number in (row.number for row in ready if row.revision and row.labelled_at):
            follow_latest(connection, number)
        unviewed = {row.number for row in ready if row.index_position is None} | outdated
        new = {row.number: row for row in ready if row.number in unviewed and _is_viewable(row, found[row.number])}
        placed = [row.number for row in ready if row.place is None or row.number in new or row.number in outdated]
        upsert(connection, placements, [{"report": n, "place": n, "settled": n not in new} for n in placed])
        _register(connection, list(new.values()), found)
        dropped = [
            row for row in ready if row.index_position is not None and (row.number in outdated or not row.photo_key)
        ]
        forget_signatures(connection, [row.index_position for row in dropped])
        relink(connection, [row.number for row in ready if row.number not in unviewed])
        changes = regroup(self._context, connection, neighbours.union(row.number for row in ready) - new.keys())
        return [*changes, *(PhotoRegistered(report=found[number].report) for number in new)]


def _register(connection: Connection, rows: list[Record], found: dict[int, Finding]) -> None:
    if not rows:
        return
    positions = list(enumerate(rows, next_number(connection, views.c.index_position)))
    registered = [
        {"index_position": index_position, "report": row.number, "cube": _cube(row), "revision": row.revision}
        for index_position, row in positions
    ]
    insert(connection, views, registered)
    store_signatures(connection, {index_position: found[row.number].signature for index_position, row in positions})


def _cube(row: Record) -> int | None:
    return None if row.position_problem else geo.cube(row.lat, row.lon)


def _is_outdated(row: Record) -> bool:
    """A newer row has changed the report, or a person has given it a position."""
    return bool(row.viewed_revision != row.revision or (row.cube is None and not row.position_problem))


def _is_viewable(row: Record, finding: Finding) -> bool:
    """An event about a photo that the report no longer has is followed by one about its present photo."""
    return row.photo_key == finding.report.photo_key and not row.withdrawn
