"""Prometheus metrics. The backlog is read from the database, so it is right even while the broker is wrong."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

import sqlalchemy as sql
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from roadtriage.subscriptions import STAGES
from roadtriage_core.bus import Bus, lane_name
from roadtriage_core.bus.jetstream.bus import NatsBus
from roadtriage_core.bus.tables import events, tasks
from roadtriage_core.context import Context
from roadtriage_core.database import Database
from roadtriage_core.errors import OutageError
from roadtriage_core.store import Store

BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 7200)
_groups = (tasks.c.stage, events.c.background, tasks.c.dead)
BACKLOG = sql.select(*_groups, sql.func.count(), sql.func.min(events.c.at)).where(events.c.sequence == tasks.c.sequence)
BACKLOG = BACKLOG.group_by(*_groups)

log = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.deliveries = Counter(
            "roadtriage_deliveries", "Events taken, by what became of them.", ["stage", "outcome"], registry=registry
        )
        self.handling = Histogram(
            "roadtriage_stage_handling_seconds",
            "From taking an event's batch to finishing it.",
            ["stage"],
            buckets=BUCKETS_S,
            registry=registry,
        )
        self.latency = Histogram(
            "roadtriage_stage_latency_seconds",
            "From logging an event to finishing it, waiting included.",
            ["stage", "lane"],
            buckets=BUCKETS_S,
            registry=registry,
        )


class Health(Collector):
    """This process's loops, and what they have seen."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        failing = len(self._context.supervisor.failing())
        yield GaugeMetricFamily("roadtriage_failing_loops", "Background loops that keep failing.", failing)
        about = "Transactions of any process that this one has seen stall."
        yield CounterMetricFamily("roadtriage_stalled_transactions", about, self._context.stalls.count)


class StoreUp(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        up = False
        with suppress(OutageError):
            self._store.check()
            up = True
        yield GaugeMetricFamily("roadtriage_store_up", "1 while the photo store answers.", up)


class Backlog(Collector):
    """The whole archive's, whichever process reports it."""

    def __init__(self, database: Database, bus: Bus) -> None:
        self._database, self._bus = database, bus

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            yield from self._tasks()
            if isinstance(self._bus, NatsBus):
                about = "The age of the oldest public event that is not on NATS yet."
                yield GaugeMetricFamily("roadtriage_unpublished_seconds", about, self._bus.unpublished_s())
        except OutageError as error:
            log.warning("Some metrics are missing: %s", error)

    def _tasks(self) -> Iterator[GaugeMetricFamily]:
        with self._database.read() as connection:
            found = {tuple(row[:3]): (row[3], row[4]) for row in connection.execute(BACKLOG)}
        labels, now = ["stage", "lane"], datetime.now(UTC)
        lag = GaugeMetricFamily("roadtriage_waiting_events", "Events that a stage has yet to finish.", labels=labels)
        age = GaugeMetricFamily("roadtriage_oldest_waiting_seconds", "The age of the oldest of them.", labels=labels)
        dead = GaugeMetricFamily("roadtriage_dead_letters", "Events whose tries are used up.", labels=labels)
        for stage in STAGES:
            for background in (False, True):
                names = [stage, lane_name(background)]
                count, oldest = found.get((stage, background, False), (0, now))
                lag.add_metric(names, count)
                age.add_metric(names, (now - oldest).total_seconds())
                dead.add_metric(names, found.get((stage, background, True), (0, now))[0])
        yield from (lag, age, dead)
