"""Finds the event that ends its process, by using up all memory say, and so never gets to report a failure.

Only an event that was delivered before is watched, since watching costs two commits.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from roadtriage_core.bus.events import Event, task_of
from roadtriage_core.bus.tables import tasks
from roadtriage_core.database import Database

MAX_CRASHES = 5


class CrashError(Exception):
    """The event is not to be examined again."""


@contextmanager
def watched(database: Database, event: Event) -> Iterator[None]:
    """Counts a crash beforehand, and clears the count if the process lives to do so."""
    own = tasks.update().where(task_of(event))
    with database.write() as connection:
        begun = connection.scalar(own.values(crashes=tasks.c.crashes + 1).returning(tasks.c.crashes)) or 0
    if begun > MAX_CRASHES:
        raise CrashError(f"The process ended {MAX_CRASHES} times in a row while it examined this event.")
    try:
        yield
    finally:
        with database.write() as connection:
            connection.execute(own.values(crashes=0))
