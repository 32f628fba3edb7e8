"""Gives each subscriber that is behind a thread of its own, so that a dead one delays no other.

A replica delivers only while it holds the subscriber's lease, which every delivery renews.
"""

import asyncio
import random
import secrets
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sql

from roadtriage_core.bus.events import TYPES, head
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_core.web.feed import read_on
from roadtriage_notify.settings import NotifySettings
from roadtriage_notify.tables import webhooks
from roadtriage_notify.webhooks.sending import Sender, UndeliveredError

MAX_WEBHOOKS = 50
POLL_S = 0.25
LEASE = timedelta(seconds=60)  # Well over the time that one delivery may take.
RETRY_DELAYS_S = (1, 5, 30, 120, 600, 1800, 3600)  # The last one repeats without end.
EVENTS_PER_READ = 200


class Deliveries:
    def __init__(self, context: Context) -> None:
        self._context, self._threads = context, ThreadPoolExecutor(MAX_WEBHOOKS, "webhook")
        self._running: dict[str, Future[None]] = {}

    def step(self, stopping: threading.Event) -> None:
        """Starts the deliveries that are due, and raises the unexpected error of any that has ended."""
        for webhook_id in _behind(self._context) - self._running.keys():
            self._running[webhook_id] = self._threads.submit(_catch_up, self._context, webhook_id, stopping)
        if stopping.wait(POLL_S):
            self._threads.shutdown()
        for webhook_id in [name for name, delivery in self._running.items() if delivery.done()]:
            self._running.pop(webhook_id).result()


def _due() -> sql.ColumnElement[bool]:
    return ~webhooks.c.paused & (webhooks.c.due_at <= datetime.now(UTC))


def _behind(context: Context) -> set[str]:
    with context.database.read() as connection:
        return set(connection.scalars(sql.select(webhooks.c.id).where(_due(), webhooks.c.cursor < head(connection))))


def _catch_up(context: Context, webhook_id: str, stopping: threading.Event) -> None:
    claim = webhooks.update().where(webhooks.c.id == webhook_id, _due()).returning(webhooks)
    with context.database.write() as connection:
        hook = connection.execute(claim.values(lease=secrets.token_hex(8), due_at=datetime.now(UTC) + LEASE)).first()
    if hook:
        asyncio.run(_send_next(context, hook, stopping))


async def _send_next(context: Context, hook: Record, stopping: threading.Event) -> None:
    def record(wait: timedelta, **values: Any) -> bool:
        """False once the webhook was changed, removed or taken over."""
        ours = webhooks.update().where(webhooks.c.id == hook.id, webhooks.c.lease == hook.lease)
        with context.database.write() as connection:
            return connection.execute(ours.values(due_at=datetime.now(UTC) + wait, **values)).rowcount == 1

    with context.database.read() as connection:
        found, end = read_on(connection, hook.cursor, [TYPES[name] for name in hook.types], EVENTS_PER_READ)
    failures = hook.failures
    async with Sender(hook.url, hook.secret, NotifySettings.of(context.settings)) as sender:
        for event in found:
            if stopping.is_set():
                end = event.sequence - 1
                break
            try:
                await sender.send(event)
            except UndeliveredError as error:
                delay_s = RETRY_DELAYS_S[min(failures, len(RETRY_DELAYS_S) - 1)] * random.uniform(1, 1.2)
                failed = {"failures": failures + 1, "last_error": str(error), "paused": error.gone}
                record(timedelta(seconds=delay_s), lease=None, **failed)
                return
            failures, now = 0, datetime.now(UTC)
            if not record(LEASE, cursor=event.sequence, failures=0, last_error=None, last_delivered_at=now):
                return
    record(timedelta(0), lease=None, cursor=end)
