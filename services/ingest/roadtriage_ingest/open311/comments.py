"""FixMyStreet's extension: citizens' comments come in."""

from datetime import UTC, datetime

import sqlalchemy as sql
from fastapi import APIRouter, Response

from roadtriage_core.database import insert, lock
from roadtriage_core.ids import short_id
from roadtriage_core.imaging import images
from roadtriage_core.text import MAX_LINE_CHARS, MAX_TEXT_CHARS
from roadtriage_core.web import Scope, max_body
from roadtriage_core.web.open311 import CallDep, Route
from roadtriage_ingest.reporting.looking_up import report_for
from roadtriage_ingest.tables import comments

router = APIRouter(route_class=Route)


@router.post("/servicerequestupdates.{suffix}")
@max_body(images.MAX_BYTES)  # A comment may come with photos, which are not kept.
def post_comment(call: CallDep) -> Response:
    """A comment is kept for operators. The status that it claims changes nothing."""
    caller, request_id = call.caller(Scope.SUBMIT), call.require("service_request_id")
    text = (call.get("description") or "")[:MAX_TEXT_CHARS]
    key = call.get("update_id") or call.get("update_id_ext") or (call.get("updated_datetime"), text)
    comment_id = short_id("c", caller.name, request_id, key)
    author = {"name": call.full_name(), "email": call.get("email")}
    said = {"id": comment_id, "at": datetime.now(UTC), "text": text}
    said |= {name: value and value[:MAX_LINE_CHARS] for name, value in author.items()}
    with call.context.database.write() as connection:
        lock(connection, comments.name)
        report = report_for(connection, caller, request_id)
        if not connection.scalar(sql.select(comments.c.id).where(comments.c.id == comment_id)):
            insert(connection, comments, [said | {"report": report.number}])
    return call.answer("service_request_updates", [{"update_id": comment_id}])
