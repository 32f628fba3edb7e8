"""Events whose tries are used up. The log keeps each until it is replayed; NATS holds a copy for other tools."""

from collections.abc import Collection
from typing import NamedTuple

from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.context import Context
from roadtriage_core.database import execute_where_in
from roadtriage_core.errors import UserError

DEAD = events.TASKS.add_columns(log.tasks.c.error).where(log.tasks.c.dead).order_by(*log.tasks.primary_key)


class Letter(NamedTuple):
    event: events.Event
    error: str


def letters(context: Context) -> list[Letter]:
    with context.database.read() as connection:
        return [Letter(events.from_row(row, row.stage), row.error) for row in connection.execute(DEAD)]


def replay(context: Context, sequences: Collection[int] | None) -> list[events.Event]:
    """Gives these dead letters, or all of them, their tries back."""
    dead = [letter.event for letter in letters(context)]
    if unknown := sorted(set(sequences or ()) - {event.sequence for event in dead}):
        raise UserError(f"There is no dead letter {', '.join(map(str, unknown))}.")
    chosen = [event for event in dead if sequences is None or event.sequence in sequences]
    with context.database.write() as connection:
        revive = log.tasks.update().where(log.tasks.c.dead).values(dead=False, tries=0, crashes=0, error=None)
        execute_where_in(connection, revive, log.tasks.c.sequence, (event.sequence for event in chosen))
    context.bus.publish(chosen)
    return chosen
