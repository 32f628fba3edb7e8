"""FixMyStreet's extension: each change in a request's state."""

from datetime import timedelta

import sqlalchemy as sql
from fastapi import APIRouter, Response

from roadtriage_contracts.views.ingest import reporters, reports
from roadtriage_core.web import Scope
from roadtriage_core.web.open311 import CallDep, Route, iso
from roadtriage_notify.reporters.stages import Stage
from roadtriage_notify.tables import updates

DEFAULT_SPAN = timedelta(days=1)
STATUSES = {
    Stage.NEEDS_LOCATION: "INVESTIGATING",
    Stage.IN_REVIEW: "INVESTIGATING",
    Stage.OPEN: "OPEN",
    Stage.SCHEDULED: "ACTION_SCHEDULED",
    Stage.REPAIRED: "FIXED",
    Stage.DUPLICATE: "DUPLICATE",
    Stage.NOT_OURS: "NOT_COUNCILS_RESPONSIBILITY",
    Stage.NO_ACTION: "NO_FURTHER_ACTION",
    Stage.CLOSED: "NO_FURTHER_ACTION",
}

router = APIRouter(route_class=Route)


@router.get("/servicerequestupdates.{suffix}")
def list_updates(call: CallDep) -> Response:
    caller, (start, end) = call.caller(Scope.SUBMIT, Scope.READ), call.span(DEFAULT_SPAN)
    query = sql.select(updates, reports.c.id).join(reports, reports.c.number == updates.c.report)
    query = query.where(updates.c.at >= start, updates.c.at < end).order_by(updates.c.number)
    if Scope.READ not in caller.scopes:
        query = query.join(reporters, reporters.c.report == updates.c.report).where(reporters.c.sender == caller.name)
    if call.get("page") or call.get("page_size"):  # FixMyStreet never pages, so by default it gets them all.
        offset, size = call.page()
        query = query.offset(offset).limit(size)
    with call.context.database.read() as connection:
        found = [
            {
                "update_id": str(row.number),
                "service_request_id": row.id,
                "status": STATUSES[row.stage],
                "updated_datetime": iso(row.at),
                "description": Stage(row.stage).message,
            }
            for row in connection.execute(query)
        ]
    return call.answer("service_request_updates", found)
