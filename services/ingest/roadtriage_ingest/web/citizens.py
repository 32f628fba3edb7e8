"""Sending a report without a credential."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from roadtriage_core.errors import OutageError
from roadtriage_core.web import ContextDep, Problem, forget_attempt, max_body, throttle
from roadtriage_ingest.reporting.filing import Channel, Filing, file_once, stored
from roadtriage_ingest.reporting.form import MAX_BODY_BYTES, check
from roadtriage_ingest.web.uploads import Upload

HOUR_S = 3600

router = APIRouter()


class PrivateLink(BaseModel):
    id: str
    token: str = Field(description="Whoever has it can see what became of the report.")
    status_url: str


@router.post("/citizen-reports", status_code=201)
@max_body(MAX_BODY_BYTES)
def submit_citizen_report(context: ContextDep, request: Request, upload: Upload) -> PrivateLink:
    """Sending the same form again, with the same random `idempotency_key`, gives the same link."""
    allowance = context.settings.anonymous_reports_per_hour
    if allowance == 0:
        raise Problem(403, "This server does not take anonymous reports.")
    filing = Filing(Channel.FORM, None, upload, upload.photo_bytes())
    check(filing.form, filing.photo)
    if not stored(context, filing.report_id):  # Neither a slip, a retry nor an outage uses up the allowance.
        attempt_id = throttle(request, "reports", allowance, HOUR_S)
        try:
            file_once(context, filing)
        except OutageError:
            forget_attempt(context, attempt_id)
            raise
    url = f"{(context.settings.public_url or '').rstrip('/')}/report/status#{filing.token}"
    return PrivateLink(id=filing.report_id, token=filing.token, status_url=url)
