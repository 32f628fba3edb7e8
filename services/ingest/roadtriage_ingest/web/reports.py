"""Reports sent with a credential, and what operators do to any report."""

from datetime import datetime
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Header, Response
from pydantic import BaseModel, Field

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import ReportNoted
from roadtriage_contracts.city import service_area
from roadtriage_contracts.places import Place, shown
from roadtriage_core.bus import events
from roadtriage_core.database import lock
from roadtriage_core.geo.position import position_problem
from roadtriage_core.text import MAX_LINE_CHARS
from roadtriage_core.web import ContextDep, Operator, Problem, Submitter, max_body, refusal
from roadtriage_ingest.drafts import reference
from roadtriage_ingest.locating import Locator
from roadtriage_ingest.privacy import erasure
from roadtriage_ingest.reporting.filing import Channel, Filing, file_once
from roadtriage_ingest.reporting.form import MAX_BODY_BYTES, Lat, Lon
from roadtriage_ingest.reporting.looking_up import report_for
from roadtriage_ingest.tables import comments, reports
from roadtriage_ingest.web.uploads import Upload

router = APIRouter(prefix="/reports")
REPORT = "/{report_id:path}"  # An imported report keeps its table's id, which may hold a slash.


class Acknowledgement(BaseModel):
    id: str
    repeat: bool = Field(description="The report was stored before, and nothing changed.")


class Pin(BaseModel, extra="forbid"):
    lat: Lat
    lon: Lon


class Comment(BaseModel):
    at: datetime
    text: str
    name: str | None
    email: str | None


class Reporter(BaseModel):
    channel: Channel | None = Field(None, description="Null for an imported report.")
    sender: str | None = Field(None, description="The name of the credential that it came with.")
    description: str | None = None
    address: str | None = None
    name: str | None = None
    email: str | None = None
    phone: str | None = None
    details: dict[str, str] | None = Field(None, description="An imported row's other columns, by heading.")
    candidates: list[Place] = Field(description="What the address may mean, while the report has no position.")
    notices: list[str] | None = Field(None, description="What was sent and could not be used.")
    erased_at: datetime | None = None
    comments: list[Comment]


@router.post("", status_code=201, responses={200: {"model": Acknowledgement, "description": "Stored before."}})
@max_body(MAX_BODY_BYTES)
def submit_report(
    context: ContextDep,
    caller: Submitter,
    upload: Upload,
    response: Response,
    key: Annotated[str | None, Header(alias="Idempotency-Key", max_length=MAX_LINE_CHARS)] = None,
) -> Acknowledgement:
    """The report is on disk before the answer is sent. The idempotency key may be a header or a field."""
    upload.idempotency_key = upload.idempotency_key or key
    filing = Filing(Channel.REST, caller, upload, upload.photo_bytes())
    if repeat := file_once(context, filing):
        response.status_code = 200
    return Acknowledgement(id=filing.report_id, repeat=repeat)


@router.get(f"{REPORT}/reporter")
def read_reporter(context: ContextDep, caller: Operator, report_id: str) -> Reporter:
    """All that is kept about the person who sent the report."""
    with context.database.read() as connection:
        report = report_for(connection, caller, report_id)
        said = connection.execute(
            sql.select(comments).where(comments.c.report == report.number, ~comments.c.erased).order_by(comments.c.at)
        )
        known = {**report._asdict(), "comments": said.mappings().all()}
    locator = Locator(context)
    answer = locator.find(report.address) if report.address and report.position_problem else None
    candidates = shown(locator.city, [answer.place] if answer.place else answer.candidates) if answer else []
    return Reporter.model_validate(known | {"candidates": candidates})


@router.put(f"{REPORT}/position", status_code=204)
def locate_report(context: ContextDep, caller: Operator, report_id: str, pin: Pin) -> None:
    """Gives a position to a report that has no usable one."""
    if problem := position_problem(pin.lat, pin.lon, service_area(context)):
        raise refusal("lat", problem)
    with context.database.write() as connection:
        lock(connection, reports.name)
        report = report_for(connection, caller, report_id)
        if report.position_problem is None:
            if (report.lat, report.lon) == (pin.lat, pin.lon):
                return
            raise Problem(409, "The report has a position already. Move its defect's pin instead.")
        placed = reports.update().values(lat=pin.lat, lon=pin.lon, accuracy_m=None, position_problem=None)
        placed = placed.values(placed=True, geocoded=None)
        connection.execute(placed.where(reports.c.number == report.number))
        action = ActionTaken(
            actor=caller.name, action="report_located", subject_id=report.id, detail=f"{pin.lat}, {pin.lon}"
        )
        logged = events.append(connection, [ReportNoted(report=reference(report._mapping)), action])
    context.bus.publish(logged)


@router.post(f"{REPORT}/erase", status_code=204)
def erase_reporter(context: ContextDep, caller: Operator, report_id: str) -> None:
    """Removes the reporter's words, contact details and photo for good. The defect stays."""
    with context.database.read() as connection:
        report = report_for(connection, caller, report_id)
    erasure.erase(context, caller.name, [report.id])
