"""Notes each change in what a reporter is told."""

from datetime import UTC, datetime

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import ReportsUpdated
from roadtriage.v1.planning_pb2 import OrderChanged
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.dispatch import stops
from roadtriage_contracts.views.ingest import reporters, reports
from roadtriage_contracts.work_orders import Outcome
from roadtriage_core.context import Context
from roadtriage_core.database import Record, execute_where_in, insert, lock, next_number
from roadtriage_notify.mail import subscriptions
from roadtriage_notify.reporters.progress import REPORTS
from roadtriage_notify.reporters.stages import Stage, stage_of
from roadtriage_notify.tables import updates

_SURVIVORS = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id))
_SEEN_IN = sql.select(sightings.c.report)
_SENT = sql.select(reporters.c.report).where(reporters.c.channel.is_not(None))
_LAST = sql.select(updates.c.stage).where(updates.c.report == reports.c.number).order_by(updates.c.number.desc())
_WITH_LAST = REPORTS.add_columns(_LAST.limit(1).scalar_subquery().label("announced"))


class Announce:
    """Each report's stage is read afresh, so its events may come in any order."""

    name = "notify"
    batch_size = 64

    def __init__(self, context: Context) -> None:
        self._sends_mail = bool(context.settings.mail_from)

    def examine(self, message: ReportsUpdated | OrderChanged) -> ReportsUpdated | OrderChanged:
        return message

    def record(self, connection: Connection, findings: list[ReportsUpdated | OrderChanged]) -> list[Message]:
        lock(connection, updates.name)
        sent = execute_where_in(connection, _SENT, reporters.c.report, _reports_named(connection, findings))
        rows = execute_where_in(connection, _WITH_LAST, reports.c.number, (row.report for row in sent))
        changed = [row for row in rows if stage_of(row) not in (Stage.RECEIVED, row.announced)]
        numbered = list(enumerate(changed, next_number(connection, updates.c.number) if changed else 0))
        now = datetime.now(UTC)
        told = [
            {"number": n, "report": it.number, "at": now, "stage": stage_of(it), "reason": _reason(connection, it)}
            for n, it in numbered
        ]
        insert(connection, updates, told)
        if self._sends_mail:
            subscriptions.follow(connection, rows)
            subscriptions.tell(
                connection, {it.number: n for n, it in numbered if subscriptions.is_news(stage_of(it), it.announced)}
            )
        return []


def _reason(connection: Connection, report: Record) -> str | None:
    if stage_of(report) != Stage.NO_ACTION:
        return None
    own = sql.select(sightings.c.defect_id).where(sightings.c.report == report.number)
    unfound = sql.select(stops.c.outcome).where(stops.c.defect_id.in_(own), stops.c.outcome == Outcome.NOT_FOUND)
    reason: str | None = connection.scalar(unfound.limit(1))
    return reason


def _reports_named(connection: Connection, findings: list[ReportsUpdated | OrderChanged]) -> set[int]:
    numbers = {number for it in findings if isinstance(it, ReportsUpdated) for number in it.numbers}
    in_orders = (name for it in findings if isinstance(it, OrderChanged) for name in it.defect_ids)
    current = (name for (name,) in execute_where_in(connection, _SURVIVORS, defects.c.id, in_orders))
    return numbers | {row.report for row in execute_where_in(connection, _SEEN_IN, sightings.c.defect_id, current)}
