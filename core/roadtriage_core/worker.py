"""The consumer loop that every stage runs in: batches, exactly-once effect, retries and shutdown."""

import logging
import threading
from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage_core import events
from roadtriage_core.bus import Bus, Lane
from roadtriage_core.database import Database, among
from roadtriage_core.errors import OutageError
from roadtriage_core.events import Event
from roadtriage_core.tables.log import tasks

RETRY_DELAYS_S = (1.0, 5.0, 30.0, 120.0)
OUTAGE_DELAY_S = 2.0

log = logging.getLogger(__name__)


class Stage(Protocol):
    """A handler, which knows nothing of transport."""

    name: str
    batch_size: int

    def examine(self, message: Any) -> Any:
        """Does the slow work for one event, outside any transaction, and gives a finding."""

    def record(self, connection: Connection, findings: list[Any]) -> Sequence[Message]:
        """Writes a batch of findings, and gives the events that follow from them."""


class Workers:
    """Threads that serve some stages, given in the order of the pipeline."""

    def __init__(
        self,
        stages: Sequence[Stage],
        database: Database,
        bus: Bus,
        threads: int,
        *,
        retry_delays_s: Sequence[float] = RETRY_DELAYS_S,
        on_outage: Callable[[OutageError], None] = lambda error: log.warning("Waiting: %s", error),
    ) -> None:
        self._stages = {stage.name: stage for stage in stages}
        self.stage_names = tuple(self._stages)
        self._database, self._bus = database, bus
        self._retry_delays_s, self._on_outage = retry_delays_s, on_outage
        # Later stages go first, so that a photo is finished while it is still decoded.
        lanes = [Lane(s.name, background, s.batch_size) for background in (False, True) for s in reversed(stages)]
        # In an import, ranking comes last instead: each area is then clustered once and not for every batch.
        self._lanes = sorted(lanes, key=lambda lane: lane.background and lane.stage == "prioritise")
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._serve, name=f"worker-{n}", daemon=True) for n in range(threads)]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Finishes the batches in hand."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def step(self, timeout_s: float = 0) -> bool:
        """Handles one batch on this thread, and says whether there was one."""
        batch = self._bus.take(self._lanes, timeout_s)
        if not batch:
            return False
        try:
            retries = self._handle(self._stages[str(batch[0].stage)], batch)
        except OutageError as error:
            self._bus.later(batch, OUTAGE_DELAY_S)
            self._on_outage(error)
            self._stopping.wait(OUTAGE_DELAY_S / 10)
            return True
        for event in batch:
            if event.sequence in retries:
                self._bus.later([event], retries[event.sequence])
        self._bus.done([event for event in batch if event.sequence not in retries])
        return True

    def _serve(self) -> None:
        while not self._stopping.is_set():
            self.step(timeout_s=0.05)

    def _handle(self, stage: Stage, batch: list[Event]) -> dict[int, float]:
        """Gives the delay of each event that must be tried again."""
        with self._database.read() as connection:
            alive = sql.select(tasks.c.sequence).where(~tasks.c.dead)
            due = {row.sequence for row in among(connection, alive, tasks.c.sequence, (e.sequence for e in batch))}
        findings: dict[int, Any] = {}
        failures: dict[int, Exception] = {}
        for event in batch:
            if event.sequence in due:
                try:
                    findings[event.sequence] = stage.examine(event.message)
                except OutageError:
                    raise
                except Exception as error:
                    failures[event.sequence] = error
        failures |= self._record(stage, findings, batch[0].background)
        delays = {sequence: self._count_failure(stage, sequence, error) for sequence, error in failures.items()}
        return {sequence: delay for sequence, delay in delays.items() if delay is not None}

    def _record(self, stage: Stage, findings: dict[int, Any], background: bool) -> dict[int, Exception]:
        if not findings:
            return {}
        try:
            with self._database.write() as connection:
                # Of two workers that were given the same event, only the one that removes its task writes anything.
                removed = among(connection, tasks.delete().returning(tasks.c.sequence), tasks.c.sequence, findings)
                ours = [findings[sequence] for sequence in sorted(row.sequence for row in removed)]
                messages = stage.record(connection, ours) if ours else []
                logged = events.append(connection, messages, background=background)
        except OutageError:
            raise
        except Exception as error:
            if len(findings) == 1:
                return dict.fromkeys(findings, error)
            # Halving finds the event at fault, so that it holds up no other.
            items = list(findings.items())
            first, second = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
            return self._record(stage, first, background) | self._record(stage, second, background)
        self._bus.publish(logged)
        return {}

    def _count_failure(self, stage: Stage, sequence: int, error: Exception) -> float | None:
        log.error("Stage %s failed on event %d", stage.name, sequence, exc_info=error)
        failed = tasks.update().where(tasks.c.sequence == sequence)
        failed = failed.values(
            tries=tasks.c.tries + 1, dead=tasks.c.tries >= len(self._retry_delays_s), error=repr(error)
        )
        with self._database.write() as connection:
            task = connection.execute(failed.returning(tasks.c.tries, tasks.c.dead)).first()
        return None if task is None or task.dead else self._retry_delays_s[task.tries - 1]
