"""Delivery through durable pull consumers, one for each lane, which all replicas of a stage share."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from nats.aio.msg import Msg
from nats.js import JetStreamContext

from roadtriage.subscriptions import RELAYING_STAGE
from roadtriage_core.background_loop import BackgroundLoop
from roadtriage_core.bus import Lane, LocalBus
from roadtriage_core.bus.events import Event
from roadtriage_core.bus.jetstream import relay, wire
from roadtriage_core.bus.jetstream.link import FAILURES, RETRY_S, Link
from roadtriage_core.bus.jetstream.sweeper import Sweeper
from roadtriage_core.bus.jetstream.undecodable import undecodable
from roadtriage_core.database import Database
from roadtriage_core.errors import OutageError
from roadtriage_core.loops import Supervisor
from roadtriage_core.settings.scale import ScaleSettings

MAX_PREFETCH = 500
FIRST_CONTACT_S = 5.0
LONG_POLL_S, TOP_UP_S = 5.0, 0.1

log = logging.getLogger(__name__)


class NatsBus:
    """Each lane is fetched one batch ahead of the workers, so a backlog stays in the broker."""

    def __init__(self, settings: ScaleSettings, database: Database, supervisor: Supervisor) -> None:
        self._settings, self._database, self._supervisor = settings, database, supervisor
        self._link, self._loop = Link(settings), BackgroundLoop("nats")
        self._fetched = LocalBus()
        self._held: dict[int, tuple[Event, Msg]] = {}  # By identity, since an event can be delivered twice at once.
        self._wanted: dict[Lane, asyncio.Event] = {}
        self._opening = threading.Lock()
        self._loop.start(supervisor.run_async("nats-connection", self._link.stay_connected, RETRY_S))
        self._repeat("nats-progress", self._report_progress, settings.ack_wait_s / 3)
        with suppress(TimeoutError):
            self._loop.run(asyncio.wait_for(self._link.tried.wait(), FIRST_CONTACT_S))

    def publish(self, events: Sequence[Event]) -> None:
        if work := [event for event in events if event.stage]:
            self._soon(self._publish(work))

    def take(self, lanes: Sequence[Lane], timeout_s: float) -> list[Event]:
        for lane in lanes:
            if lane not in self._wanted:
                self._open(lane)
        if batch := self._fetched.take(lanes, timeout_s):
            self._soon(self._ask_for_more())
        return batch

    def done(self, events: Sequence[Event]) -> None:
        self._soon(self._answer(events, None))

    def later(self, events: Sequence[Event], delay_s: float) -> None:
        if delay_s:
            self._soon(self._answer(events, delay_s))
        else:
            self._fetched.later(events, 0)

    def dead_letter(self, event: Event, error: str) -> None:
        headers = wire.headers(event) | {wire.ERROR_HEADER: wire.escape(error)}
        self._soon(self._send(wire.dead_subject(event), event.message.SerializeToString(), headers))
        self.done([event])

    def check(self) -> None:
        self._link.check()

    def unpublished_s(self) -> float:
        return self._loop.run(relay.behind_s(self._link, self._database))

    def undecodable(self) -> list[str]:
        return self._loop.run(undecodable(self._link))

    def purge_public_events(self) -> None:
        self._loop.run(relay.purge(self._link))

    def close(self) -> None:
        self._fetched.close()
        if not self._loop.closed:
            # What was fetched and not begun goes to another replica at once.
            self._loop.run(self._hand_back())
            self._loop.close()

    def _open(self, lane: Lane) -> None:
        with self._opening:
            if lane in self._wanted or self._loop.closed:
                return
            self._wanted = self._wanted | {lane: asyncio.Event()}
        name, sweeper = wire.consumer_name(lane), Sweeper(self._link, self._database, lane)
        self._repeat(f"fetch-{name}", partial(self._fetch, lane), RETRY_S)
        self._repeat(f"sweep-{name}", sweeper.sweep, self._settings.ack_wait_s / 3)
        if lane.stage == RELAYING_STAGE and not lane.background:
            self._repeat("public-events", partial(relay.catch_up, self._link, self._database), relay.INTERVAL_S)

    def _soon(self, work: Coroutine[Any, Any, None]) -> None:
        """For what may be lost: the broker or the sweeper repeats it."""
        if self._loop.closed:
            work.close()
        else:
            self._loop.start(work)

    def _repeat(self, name: str, work: Callable[[], Awaitable[None]], pause_s: float) -> None:
        async def once_connected() -> None:
            await self._link.up.wait()
            await work()

        self._loop.start(self._supervisor.run_async(name, once_connected, pause_s))

    async def _publish(self, events: Sequence[Event]) -> None:
        for event in events:
            subject = wire.work_subject(event.stage, event.background)
            await self._send(subject, event.message.SerializeToString(), wire.headers(event))

    async def _send(self, subject: str, body: bytes, headers: dict[str, str]) -> None:
        with suppress(OutageError, *FAILURES):
            await self._link.client().publish(subject, body, headers=headers)

    async def _fetch(self, lane: Lane) -> None:
        async with self._link.using() as client:
            jetstream = client.jetstream()
            await jetstream.add_consumer(wire.WORK, wire.consumer(lane, self._settings))
            source = await jetstream.pull_subscribe_bind(wire.consumer_name(lane), wire.WORK)
            try:
                while client.is_connected:
                    while (room := self._room(lane)) <= 0:
                        self._wanted[lane].clear()
                        await self._wanted[lane].wait()
                    await self._accept(await _next_batch(source, room), lane)
            finally:
                with suppress(*FAILURES):
                    await source.unsubscribe()

    def _room(self, lane: Lane) -> int:
        return min(lane.batch_size, MAX_PREFETCH) - self._fetched.waiting(lane)

    async def _accept(self, messages: list[Msg], lane: Lane) -> None:
        batch = []
        for message in messages:
            try:
                batch.append(event := wire.decode(message, lane))
                self._held[id(event)] = event, message
            except ValueError as error:
                log.error("An undecodable message on %s goes to the dead letters. %s", message.subject, error)
                why = {wire.ERROR_HEADER: wire.escape(f"{message.subject}: {error}")}
                await self._send(wire.UNDECODABLE_SUBJECT, message.data, why)
                with suppress(*FAILURES):
                    await message.ack()
        self._fetched.publish(batch)

    async def _ask_for_more(self) -> None:
        for lane, wanted in self._wanted.items():
            if self._room(lane) > 0:
                wanted.set()

    async def _answer(self, events: Sequence[Event], delay_s: float | None) -> None:
        for _, message in [self._held.pop(id(event)) for event in events if id(event) in self._held]:
            with suppress(*FAILURES):
                # A spare copy gets one chance, or the copies would pile up for as long as an outage lasts.
                if delay_s is None or wire.SPARE_HEADER in (message.headers or {}):
                    await message.ack()
                else:
                    await message.nak(delay_s)

    async def _hand_back(self) -> None:
        await self._answer([event for event, _ in self._held.values()], TOP_UP_S)

    async def _report_progress(self) -> None:
        for _, message in list(self._held.values()):
            with suppress(*FAILURES):
                await message.in_progress()


async def _next_batch(source: JetStreamContext.PullSubscription, size: int) -> list[Msg]:
    """Waits for one message and adds those that are there already, so that a lone report waits for no others."""
    messages: list[Msg] = []
    with suppress(TimeoutError):
        messages += await source.fetch(1, LONG_POLL_S)
        if more := min(size - 1, messages[0].metadata.num_pending):
            with suppress(*FAILURES):
                messages += await source.fetch(more, TOP_UP_S)
    return messages
