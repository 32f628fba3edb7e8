"""Publishes again the unfinished work that the broker does not have, whatever the reason.

A round notes how far the log and the stream have got. Once the lane's consumer has acknowledged everything up to that
point of the stream, any task left from before that point of the log was lost. A backlog only makes a round longer, so
nothing that merely waits is repeated.
"""

import asyncio
import logging
import time
from typing import NamedTuple

import sqlalchemy as sql
from nats.js import api

from roadtriage_core.bus import Lane
from roadtriage_core.bus.events import TASKS, Event, from_row
from roadtriage_core.bus.jetstream import wire
from roadtriage_core.bus.jetstream.link import Link
from roadtriage_core.bus.tables import events, tasks
from roadtriage_core.database import Database

PAGE = 500
PATIENCE_S = 300.0  # More than all the delays between an event's tries.

log = logging.getLogger(__name__)


class Round(NamedTuple):
    log_sequence: int
    stream_sequence: int
    started_s: float


class Sweeper:
    def __init__(self, link: Link, database: Database, lane: Lane) -> None:
        self._link, self._database, self._lane = link, database, lane
        self._round: Round | None = None
        self._log_head = 0

    async def sweep(self) -> None:
        async with self._link.using() as client:
            manager = client.jsm()
            if self._round:
                consumer = await manager.consumer_info(wire.WORK, wire.consumer_name(self._lane))
                if not await self._finish(self._round, consumer):
                    return
            stream_head = (await manager.stream_info(wire.WORK)).state.last_seq
        # The log's head is that of the sweep before, so that what was committed by then has had time to arrive.
        self._round = Round(self._log_head, stream_head, time.monotonic())
        self._log_head = await asyncio.to_thread(self._newest_task)

    async def _finish(self, current: Round, consumer: api.ConsumerInfo) -> bool:
        def passed(point: api.SequenceInfo | None) -> bool:
            return point is not None and point.stream_seq >= current.stream_sequence

        if consumer.num_pending and not passed(consumer.delivered):
            return False
        # One message that waits for a missing model would otherwise hide every loss behind it.
        sure = not consumer.num_ack_pending or passed(consumer.ack_floor)
        if not sure and time.monotonic() < current.started_s + PATIENCE_S:
            return False
        cursor, count = 0, 0
        while page := await asyncio.to_thread(self._unfinished, cursor, current.log_sequence):
            await self._publish(page, {} if sure else {wire.SPARE_HEADER: "true"})
            cursor, count = page[-1].sequence, count + len(page)
        if count:
            log.warning("Drove %d events of %s again from the log", count, wire.consumer_name(self._lane))
        return True

    async def _publish(self, page: list[Event], extra: dict[str, str]) -> None:
        subject = wire.work_subject(self._lane.stage, self._lane.background)
        async with self._link.using() as client:
            for event in page:
                headers = wire.headers(event) | extra
                headers[api.Header.MSG_ID.value] = f"{headers['ce-id']}.{event.stage}"
                await client.publish(subject, event.message.SerializeToString(), headers=headers)
            await client.flush()

    def _newest_task(self) -> int:
        with self._database.read() as connection:
            return connection.scalar(sql.select(sql.func.max(tasks.c.sequence))) or 0

    def _unfinished(self, after: int, up_to: int) -> list[Event]:
        if after >= up_to:
            return []
        query = TASKS.where(tasks.c.stage == self._lane.stage, events.c.background == self._lane.background)
        query = query.where(~tasks.c.dead, tasks.c.sequence > after, tasks.c.sequence <= up_to)
        with self._database.read() as connection:
            return [
                from_row(row, row.stage) for row in connection.execute(query.order_by(tasks.c.sequence).limit(PAGE))
            ]
