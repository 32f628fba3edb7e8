"""What has changed since a cursor."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_console.reading.filters import MAX_NUMBER, Limit
from roadtriage_console.reading.recent import progress
from roadtriage_core.bus import cloudevents
from roadtriage_core.web import ContextDep, Reader, feed

router = APIRouter(prefix="/api/v1", tags=["changes"])


class Progress(BaseModel):
    cursor: int = Field(description="The number of the last event.")
    waiting: int = Field(description="Events that a stage has still to handle.")


class Changes(BaseModel):
    events: list[dict[str, Any]] = Field(description="CloudEvents in order, as webhooks get them.")
    cursor: int = Field(description="Pass it to the next call.")
    more: bool = Field(description="The page is full, so ask again at once.")


@router.get("/cursor")
def read_cursor(context: ContextDep, _: Reader) -> Progress:
    """Cheap enough to ask every second. While both numbers stay the same, nothing has changed."""
    with context.database.read() as connection:
        cursor, waiting = progress(connection)
    return Progress(cursor=cursor, waiting=waiting)


@router.get("/changes")
def list_changes(
    context: ContextDep, _: Reader, cursor: Annotated[int, Query(ge=0, le=MAX_NUMBER)] = 0, limit: Limit = 100
) -> Changes:
    """Every defect event and change of ranking after the cursor, each once."""
    with context.database.read() as connection:
        feed.check_cursor(connection, cursor)
        found, after = feed.read_on(connection, cursor, PUBLIC_EVENTS, limit)
    return Changes(events=[cloudevents.as_json(event) for event in found], cursor=after, more=len(found) == limit)
