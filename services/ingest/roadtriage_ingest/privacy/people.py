"""Finding, exporting and erasing all that one person sent. It is all POST, to keep names out of logs."""

import io
from datetime import datetime
from zipfile import ZipFile

import sqlalchemy as sql
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from roadtriage_core.context import Context
from roadtriage_core.store.photos import preview_key
from roadtriage_core.web import ContextDep, Operator, Problem, note
from roadtriage_ingest.privacy.erasure import erase
from roadtriage_ingest.privacy.matching import Person
from roadtriage_ingest.reporting.looking_up import REPORTS
from roadtriage_ingest.tables import comments, reporters, reports

router = APIRouter(prefix="/api/v1/intake/people", tags=["privacy"])
MAX_FOUND = 2000


class TheirReport(BaseModel, from_attributes=True):
    id: str
    received_at: datetime
    taken_at: datetime | None
    lat: float | None
    lon: float | None
    name: str | None
    email: str | None
    phone: str | None
    address: str | None
    description: str | None
    details: dict[str, str] | None = Field(description="An imported row's other columns.")
    picture: str | None = Field(description="The key of its photo.")


class TheirComment(BaseModel, from_attributes=True):
    id: str
    report_id: str
    at: datetime
    name: str | None
    email: str | None
    text: str


class Found(BaseModel):
    reports: list[TheirReport]
    comments: list[TheirComment]


class Chosen(Person):
    except_ids: list[str] = Field([], max_length=MAX_FOUND, description="What was found, and is somebody else's.")


@router.post("/search")
def find_person(context: ContextDep, _: Operator, person: Person) -> Found:
    return _find(context, Chosen(**person.model_dump()))


@router.post("/export", response_class=Response, responses={200: {"content": {"application/zip": {}}}})
def export_person(context: ContextDep, caller: Operator, person: Chosen) -> Response:
    """A zip file with `person.json` and their photos, which are blurred."""
    found = _find(context, person)
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("person.json", found.model_dump_json(indent=2))
        for key in {report.picture for report in found.reports}:
            if key and (jpeg := context.photos.store.get(preview_key(key))):
                archive.writestr(f"photos/{key}.jpg", jpeg)
    with context.database.write() as connection:
        note(
            connection, caller, "person_exported", "", f"reports: {len(found.reports)}, comments: {len(found.comments)}"
        )
    headers = {"Content-Disposition": 'attachment; filename="person.zip"'}
    return Response(packed.getvalue(), headers=headers, media_type="application/zip")


@router.post("/erase")
def erase_person(context: ContextDep, caller: Operator, person: Chosen) -> dict[str, int]:
    """Erases their details, words and photos for good, and counts the reports and comments. The defects stay."""
    found = _find(context, person)
    erase(context, caller.name, [it.id for it in found.reports], [it.id for it in found.comments])
    return {"reports": len(found.reports), "comments": len(found.comments)}


def _find(context: Context, person: Chosen) -> Found:
    personal = reporters.c["name", "email", "phone", "address", "description", "details"]
    picture = sql.func.coalesce(reports.c.photo_key, reports.c.kept_preview).label("picture")
    sent = REPORTS.with_only_columns(*reports.c["id", "received_at", "taken_at", "lat", "lon"], *personal, picture)
    sent = sent.where(sql.or_(*(column.is_not(None) for column in personal))).order_by(reports.c.number)
    said = sql.select(comments, reports.c.id.label("report_id")).join(reports, reports.c.number == comments.c.report)
    with context.database.read() as connection:
        rows = connection.execute(sent.execution_options(yield_per=5000))
        own = [it for it in rows if person.fits(it._asdict(), [it.description, it.address], it.details or {})]
        remarks = [it for it in connection.execute(said) if person.fits(it._asdict(), [it.text], {})]
    if len(own) + len(remarks) > MAX_FOUND:
        raise Problem(422, f"Over {MAX_FOUND:,} reports fit, so this is hardly one person.", "name")
    others = set(person.except_ids)
    return Found.model_validate(
        {
            "reports": [it for it in own if it.id not in others],
            "comments": [it for it in remarks if it.id not in others],
        }
    )
