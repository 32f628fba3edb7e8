"""Following the event log from a cursor, as streams and webhooks do."""

from collections.abc import Iterable

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage_core.bus import events
from roadtriage_core.web import Problem


def check_cursor(connection: Connection, cursor: int) -> None:
    """One past the end comes from another archive, and would silently skip events."""
    if not 0 <= cursor <= (last := events.head(connection)):
        raise Problem(422, f"cursor: It must be between 0 and {last}, where the log ends.", "cursor")


def read_on(
    connection: Connection, cursor: int, kinds: Iterable[type[Message]], limit: int
) -> tuple[list[events.Event], int]:
    """The next events, and the cursor after them, which also passes events of other kinds. Needs a read snapshot."""
    found = events.since(connection, cursor, kinds, limit)
    return found, found[-1].sequence if len(found) == limit else events.head(connection)
