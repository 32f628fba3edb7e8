"""Copies the public events from the log to their stream: each once, in order, and again if the broker loses some.

The stream's last message is the cursor, and each message names the position that it must take, so replicas can race.
"""

import asyncio
import math
from datetime import UTC, datetime

import sqlalchemy as sql
from nats.aio.client import Client
from nats.js import api
from nats.js.errors import APIError

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.bus.events import Event
from roadtriage_core.bus.jetstream import wire
from roadtriage_core.bus.jetstream.link import Link
from roadtriage_core.database import Database
from roadtriage_core.errors import OutageError

INTERVAL_S = 0.5
PAGE = 200
WRONG_LAST_SEQUENCE = (10071, 10164)  # JetStream's codes when another replica was first.


class ForeignStreamError(OutageError):
    pass


async def catch_up(link: Link, database: Database) -> None:
    async with link.using() as client:
        while True:
            position, last = await _last_message(client)
            page = await asyncio.to_thread(_after, database, last)
            sending = (_publish(client, event, position + count) for count, event in enumerate(page))
            for result in await asyncio.gather(*sending, return_exceptions=True):
                if isinstance(result, APIError) and result.err_code in WRONG_LAST_SEQUENCE:
                    return
                if result is not None:
                    raise result
            if len(page) < PAGE:
                return


async def behind_s(link: Link, database: Database) -> float:
    """The age of the oldest public event that the stream lacks."""
    async with link.using() as client:
        _, last = await _last_message(client)
    try:
        page = await asyncio.to_thread(_after, database, last)
    except ForeignStreamError:
        return math.inf
    return (datetime.now(UTC) - page[0].at).total_seconds() if page else 0


async def purge(link: Link) -> None:
    """Empties the stream, which `catch_up` then fills again from the start of the log."""
    async with link.using() as client:
        await client.jsm().purge_stream(wire.PUBLIC)


async def _last_message(client: Client) -> tuple[int, dict[str, str]]:
    """The stream's last position, and the headers of the message there, if any."""
    manager = client.jsm()
    state = (await manager.stream_info(wire.PUBLIC)).state
    if not state.messages:
        return state.last_seq, {}
    message = await manager.get_last_msg(wire.PUBLIC, "roadtriage.events.>")
    return max(state.last_seq, message.seq or 0), message.headers or {"ce-sequence": "0"}


async def _publish(client: Client, event: Event, after_position: int) -> None:
    headers = wire.headers(event) | {api.Header.EXPECTED_LAST_SEQUENCE.value: str(after_position)}
    await client.jetstream().publish(wire.public_subject(event), event.message.SerializeToString(), headers=headers)


def _after(database: Database, last: dict[str, str]) -> list[Event]:
    cursor = int(last.get("ce-sequence", 0))
    with database.read() as connection:
        row = connection.execute(sql.select(log.events).where(log.events.c.sequence == cursor)).first()
        if last and (row is None or wire.headers(events.from_row(row))["ce-id"] != last.get("ce-id")):
            raise ForeignStreamError(
                f"The stream {wire.PUBLIC} ends with an event that is not in the database, as after a restore. "
                "Purge the stream, and it is filled again from the log."
            )
        return events.since(connection, cursor, PUBLIC_EVENTS, PAGE)
