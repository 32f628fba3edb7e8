"""What needs no credential: sending a report, and erasing one's own."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, File, Request
from pydantic import BaseModel, Field

from roadtriage_contracts.history import RESIDENT
from roadtriage_contracts.reporters import Token, linked, token_hash
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_core.errors import OutageError
from roadtriage_core.languages import language_of
from roadtriage_core.text import Line
from roadtriage_core.web import ContextDep, Problem, forget_attempt, max_body, throttle
from roadtriage_ingest.privacy.erasure import erase
from roadtriage_ingest.reporting.filing import Channel, Filing, file_once, revise, stored
from roadtriage_ingest.reporting.form import MAX_BODY_BYTES, check
from roadtriage_ingest.reporting.looking_up import REPORTS
from roadtriage_ingest.tables import reporters
from roadtriage_ingest.web.uploads import ReportUpload

HOUR_S = 3600
REVISABLE_FOR = timedelta(hours=1)  # Later, a changed form is more likely about other damage.

router = APIRouter()


class CitizenUpload(ReportUpload):
    draft_key: Line | None = Field(
        None, min_length=32, description="Random. Within an hour, a later try corrects an earlier one."
    )
    same_as: Line | None = Field(None, description="The id of the nearby defect that the sender recognises.")
    still_broken: Line | None = Field(None, description="The token of the sender's report whose repair has not worked.")


class PrivateLink(BaseModel):
    id: str
    token: str = Field(description="Whoever has it can see what became of the report, and erase it.")
    status_url: str


@router.post("/citizen-reports", status_code=201)
@max_body(MAX_BODY_BYTES)
def submit_citizen_report(
    context: ContextDep, request: Request, upload: Annotated[CitizenUpload, File()]
) -> PrivateLink:
    """Sending the same form again, with the same random `idempotency_key` or `draft_key`, gives the same link."""
    allowance = context.settings.anonymous_reports_per_hour
    if allowance == 0:
        raise Problem(403, "This server does not take anonymous reports.")
    disputed = _own_report(context, upload.still_broken).number if upload.still_broken else None
    links = {"same_as": upload.same_as, "disputes": disputed}
    filing = Filing(Channel.FORM, None, upload, upload.photo_bytes(), (), upload.draft_key, language_of(request), links)
    check(filing.form, filing.photo)
    before = stored(context, filing.report_id)
    differs = bool(before and before.request_digest not in (None, filing.digest))
    if before and differs and before.received_at < datetime.now(UTC) - REVISABLE_FOR:
        filing = replace(filing, draft_key=f"{filing.draft_key} {filing.digest}")
        before, differs = stored(context, filing.report_id), False
    if differs or not before:  # Neither a slip, a retry nor an outage uses up the allowance.
        attempt_id = throttle(request, "reports", allowance, HOUR_S)
        try:
            (revise if differs else file_once)(context, filing)
        except OutageError:
            forget_attempt(context, attempt_id)
            raise
    url = f"{(context.settings.public_url or '').rstrip('/')}/report/status#{filing.token}"
    return PrivateLink(id=filing.report_id, token=filing.token, status_url=url)


@router.post("/citizen-reports/erase", status_code=204)
def erase_own_report(context: ContextDep, link: Token) -> None:
    """Removes the sender's words, contact details and photo for good. The defect stays."""
    if not (report := _own_report(context, link.token)).erased_at:
        erase(context, RESIDENT, [report.id])


def _own_report(context: Context, token: str) -> Record:
    with context.database.read() as connection:
        return linked(connection.execute(REPORTS.where(reporters.c.token_hash == token_hash(token.strip()))).first())
