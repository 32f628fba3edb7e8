"""Removes what the retention policy has run out for. The console, which sees the defects, says what that is."""

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import RetentionDue
from roadtriage_contracts.history import RETENTION, RETENTION_APPLIED
from roadtriage_core.database import execute_where_in, lock
from roadtriage_ingest.privacy.erasure import release_photos
from roadtriage_ingest.tables import comments, reporters, reports

CONTACT = ("name", "email", "phone", "details", "link_token")


class Retention:
    name = "retention"
    batch_size = 1

    def examine(self, message: RetentionDue) -> RetentionDue:
        return message

    def record(self, connection: Connection, findings: list[RetentionDue]) -> list[Message]:
        lock(connection, reports.name)
        return [message for due in findings for message in _remove(connection, due)]


def _remove(connection: Connection, due: RetentionDue) -> list[Message]:
    rows = execute_where_in(connection, reports, reports.c.number, [*due.originals, *due.previews])
    whole = [row for row in rows if row.number in due.previews and (row.photo_key or row.kept_preview)]
    originals = [row for row in rows if row.number not in due.previews and row.photo_key]
    messages = release_photos(connection, whole, keep_previews=False)[1]
    messages += release_photos(connection, originals, keep_previews=True)[1]
    execute_where_in(connection, reporters.update().values(dict.fromkeys(CONTACT)), reporters.c.report, due.contacts)
    execute_where_in(connection, comments.update().values(name=None, email=None), comments.c.report, due.contacts)
    counts = {
        "originals": len(originals) + sum(bool(row.photo_key) for row in whole),
        "previews": len(whole),
        "contact details": len(due.contacts),
    }
    detail = ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count)
    return (
        [*messages, ActionTaken(actor=RETENTION, action=RETENTION_APPLIED, subject_id=RETENTION, detail=detail)]
        if detail
        else []
    )
