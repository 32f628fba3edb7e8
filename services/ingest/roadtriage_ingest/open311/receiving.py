"""POST Service Request. Senders retry a refusal without end, so what is doubtful is kept, with a notice."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from pydantic import ValidationError

from roadtriage_contracts.open311 import service
from roadtriage_core.errors import UnreadableError
from roadtriage_core.imaging import images
from roadtriage_core.text import MAX_LINE_CHARS, MAX_TEXT_CHARS
from roadtriage_core.web import Caller, Scope, max_body, refusal
from roadtriage_core.web.open311 import Call, CallDep, Route
from roadtriage_ingest.open311 import media
from roadtriage_ingest.open311.catalogue import SENDERS_ID, asset_of
from roadtriage_ingest.reporting.filing import Channel, Filing, keyed_id, store, stored
from roadtriage_ingest.reporting.form import ReportForm
from roadtriage_ingest.settings import IngestSettings

MAX_PHOTOS = 5
FETCH_S = 45.0  # FixMyStreet waits 300 s for its id, but an ingress commonly gives up after 60 s.

router = APIRouter(route_class=Route)


@router.post("/requests.{suffix}")
@max_body(images.MAX_BYTES)
def post_request(call: CallDep) -> Response:
    caller, notices = call.caller(Scope.SUBMIT), list[str]()
    form = _form(call, notices)
    report_id = form.idempotency_key and keyed_id(caller, form.idempotency_key)
    if before := report_id and stored(call.context, report_id):
        notices = before.notices or []
    else:
        report_id = _store(call, caller, form, notices)
    answer = {"service_request_id": report_id, "service_notice": " ".join(notices) or None}
    return call.answer("service_requests", [answer])


def _form(call: Call, notices: list[str]) -> ReportForm:
    damage = service(call.require("service_code"))
    said = {
        "description": call.get("description"),
        "address": call.get("address_string") or call.get("address_id"),
        "name": call.full_name(),
        "email": call.get("email"),
        "phone": call.get("phone"),
        "idempotency_key": call.get(f"attribute[{SENDERS_ID}]"),
    }
    if not (call.get("lat") or call.get("long") or said["address"] or call.uploads or call.get("media_url")):
        raise refusal("lat", "A request needs lat and long, an address_string or a photo.")
    fields: dict[str, Any] = {"damage_class": damage, "asset": asset_of(damage)}
    for name, text in said.items():
        limit = MAX_TEXT_CHARS if name == "description" else MAX_LINE_CHARS
        fields[name] = text and text[:limit]
        if fields[name] != text:
            notices.append(f"The {name} was cut at {limit:,} characters.")
    try:
        return ReportForm.model_validate(fields | {"lat": call.get("lat"), "lon": call.get("long")})
    except ValidationError:
        given = ", ".join((call.get(name) or "")[:40] for name in ("lat", "long"))
        notices.append(f"The position {given} is not a latitude and a longitude in degrees.")
        return ReportForm.model_validate(fields)


def _store(call: Call, caller: Caller, form: ReportForm, notices: list[str]) -> str:
    """A report has one photo: the first that can be read."""
    photos = _photos(call)
    for at, (name, read) in enumerate(photos[:MAX_PHOTOS]):
        others = ", ".join(other for other, _ in photos[at + 1 :][:MAX_PHOTOS])
        unused = [f"A request keeps one photo, so these were not used: {others}."] if others else []
        try:
            receipt = store(call.context, Filing(Channel.OPEN311, caller, form, read(), [*notices, *unused]))
            if receipt.error:
                raise UnreadableError(receipt.error)
        except UnreadableError as error:
            notices.append(f"The photo {name} was not used. {error}")
        else:
            notices += unused
            return receipt.report_id
    return store(call.context, Filing(Channel.OPEN311, caller, form, None, notices)).report_id


def _photos(call: Call) -> list[tuple[str, Callable[[], bytes]]]:
    deadline = time.monotonic() + FETCH_S

    def fetch(url: str) -> bytes:
        return media.fetch(url, IngestSettings.of(call.context.settings).media_hosts, deadline - time.monotonic())

    uploaded = [(f"upload {number}", upload.file.read) for number, upload in enumerate(call.uploads, 1)]
    return [*uploaded, *((url[:MAX_LINE_CHARS], partial(fetch, url)) for url in call.all("media_url"))]
