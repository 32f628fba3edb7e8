"""Refuses a decision whose maker had not seen the latest change, and tells them what that was."""

from collections.abc import Callable, Mapping

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.history import entry
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.database import execute_where_in
from roadtriage_core.web import Problem

MOST_CHANGES_NAMED = 3

_WAITING = sql.select(log.events).join(log.tasks, log.tasks.c.sequence == log.events.c.sequence)
_WAITING = _WAITING.where(log.tasks.c.stage == "decide", ~log.tasks.c.dead)


def unchanged_since(versions: Mapping[str, int | None], field: str = "version") -> Callable[[Connection], None]:
    """A check for `send`, by the id of each defect or report. One with no version passes."""
    seen = {subject: version for subject, version in versions.items() if version is not None}

    def check(connection: Connection) -> None:
        if not seen:
            return
        since = sql.select(log.events).where(log.events.c.sequence > min(seen.values()))
        later = [
            row
            for row in execute_where_in(connection, since, log.events.c.subject, seen)
            if row.sequence > seen[row.subject]
        ]
        # A decision that waits its turn shows in no view yet.
        waiting = [row for row in connection.execute(_WAITING) if any(name.encode() in row.body for name in seen)]
        if changes := [entry(events.from_row(row)) for row in {*later, *waiting}]:
            changes.sort(key=lambda change: (change.actor is None, change.sequence))
            by_people = [change for change in changes if change.actor] or changes
            said = "; ".join(change.in_words() for change in by_people[:MOST_CHANGES_NAMED])
            raise Problem(409, f"It has changed since you loaded it ({said}). Look at it again.", field)

    return check
