"""GET Service Requests. Without a key, an answer holds no free text; with or without, no contact detail or photo."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sql
from fastapi import APIRouter, Response

from roadtriage_contracts.open311 import service, service_name
from roadtriage_contracts.reporters import may_see
from roadtriage_contracts.status import POSITION
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reporters, reports
from roadtriage_core.damage import Asset
from roadtriage_core.database import Record
from roadtriage_core.web import Caller, Scope, refusal
from roadtriage_core.web.open311 import MAX_PAGE_SIZE, MAX_SPAN, Call, CallDep, Route, iso
from roadtriage_notify.reporters.progress import REPORTS
from roadtriage_notify.reporters.stages import IS_OPEN, REPORT_STEP, stage_of
from roadtriage_notify.tables import updates

_ASKED = sql.func.coalesce(reports.c.reported_at, reports.c.received_at)
_CODE = sql.func.coalesce(
    reports.c.claimed_class, sql.case({asset: asset.default_class for asset in Asset}, value=reports.c.asset)
)
_ANNOUNCED = sql.select(sql.func.max(updates.c.at)).where(updates.c.report == reports.c.number)
_CLOSED = sql.select(sql.func.max(defects.c.closed_at)).join(sightings, sightings.c.defect_id == defects.c.id)

# A request is somebody's complaint, which a plain file or a survey's frame is not.
_IS_COMPLAINT = reports.c.claimed_class.is_not(None) | reports.c.width_px.is_(None)
_REQUESTS = REPORTS.where(_IS_COMPLAINT, ~reports.c.withdrawn).with_only_columns(
    *reports.c["id", "received_at"],
    *POSITION.values(),
    *reporters.c["sender", "description", "address"],
    REPORT_STEP,
    _ASKED.label("asked_at"),
    _CODE.label("code"),
    _ANNOUNCED.scalar_subquery().label("announced_at"),
    _CLOSED.where(sightings.c.report == reports.c.number).scalar_subquery().label("closed_at"),
)

router = APIRouter(route_class=Route)


@router.get("/requests.{suffix}")
def list_requests(call: CallDep) -> Response:
    if ids := call.listed("service_request_id"):
        if len(ids) > MAX_PAGE_SIZE:
            raise refusal("service_request_id", f"Ask for at most {MAX_PAGE_SIZE:,} at once.")
        return call.answer("service_requests", _read(call, reports.c.id.in_(ids)))
    (start, end), (offset, size) = call.span(MAX_SPAN), call.page()
    in_span = (start <= _ASKED) & (end > _ASKED)
    chosen = _REQUESTS.with_only_columns(reports.c.number).where(in_span)
    if codes := {service(code) for code in call.listed("service_code")}:
        chosen = chosen.where(_CODE.in_(codes))
    statuses = {status.lower() for status in call.listed("status")}
    if not statuses <= {"open", "closed"}:
        raise refusal("status", "It must be open or closed.")
    if len(statuses) == 1:
        # Under a CASE, so that it is worked out for the requests of the span alone.
        chosen = chosen.where(sql.case((in_span, IS_OPEN if "open" in statuses else ~IS_OPEN), else_=sql.false()))
    # The page is found first, so that the rest is worked out for its rows alone.
    page = chosen.order_by(_ASKED.desc(), reports.c.number.desc()).offset(offset).limit(size).correlate(None)
    return call.answer("service_requests", _read(call, reports.c.number.in_(page)))


@router.get("/requests/{request_id:path}.{suffix}")
def read_request(call: CallDep, request_id: str) -> Response:
    if found := _read(call, reports.c.id == request_id):
        return call.answer("service_requests", found)
    raise refusal("service_request_id", "There is no such request.", 404)


def _read(call: Call, chosen: sql.ColumnElement[bool]) -> list[dict[str, Any]]:
    caller = call.caller(Scope.SUBMIT, Scope.READ) if call.get("api_key") else None
    with call.context.database.read() as connection:
        rows: Iterable[Any] = connection.execute(
            _REQUESTS.where(chosen).order_by(_ASKED.desc(), reports.c.number.desc())
        )
        return [_request(row, caller) for row in rows]


def _request(row: Record, caller: Caller | None) -> dict[str, Any]:
    stage, trusted = stage_of(row), caller is not None and may_see(caller, row)
    return {
        "service_request_id": row.id,
        "status": "open" if stage.is_open else "closed",
        "status_notes": stage.message,
        "service_name": service_name(row.code),
        "service_code": row.code,
        "description": row.description if trusted else None,
        "requested_datetime": iso(row.asked_at),
        "updated_datetime": iso(max(filter(None, (row.asked_at, row.received_at, row.announced_at, row.closed_at)))),
        "address": row.address if trusted else None,
        "lat": row.lat,
        "long": row.lon,
        "media_url": None,
    }
