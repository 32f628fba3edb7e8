"""The consumer loop that every stage runs in: batches, exactly-once effect, retries and shutdown."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import Any, Protocol, Self, runtime_checkable

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage_core import inference
from roadtriage_core.bus import Bus, Lane, crashes, events
from roadtriage_core.bus.events import Event
from roadtriage_core.bus.tables import events as logged_events
from roadtriage_core.bus.tables import tasks
from roadtriage_core.database import Database, execute_where_in
from roadtriage_core.errors import OutageError
from roadtriage_core.loops import Loop, Supervisor

RETRY_DELAYS_S = (1.0, 5.0, 30.0, 120.0)
OUTAGE_DELAY_S = 2.0
BACKGROUND_SLICE_S = 0.3
DEBOUNCE_PER_EVENT_S, MAX_DEBOUNCE_S = 0.1, 1.0

_OURS = tasks.c.stage == sql.bindparam("own_stage")
ALIVE = sql.select(tasks.c.sequence, logged_events.c.at).where(
    logged_events.c.sequence == tasks.c.sequence, _OURS, ~tasks.c.dead
)
FINISH = tasks.delete().where(_OURS).returning(tasks.c.sequence)

log = logging.getLogger(__name__)


class Stage(Protocol):
    """A handler, which knows nothing of transport."""

    name: str
    batch_size: int

    def examine(self, message: Any) -> Any:
        """Does the slow work for one event, outside any transaction, and gives a finding."""

    def record(self, connection: Connection, findings: list[Any]) -> Sequence[Message]:
        """Writes a batch of findings, and gives the events that follow from them."""


@runtime_checkable
class Debounced(Protocol):
    """A stage that costs about the same for one event as for many. In a rush it pauses, and lets them gather."""

    debounce: bool


class Workers:
    """Threads that serve some stages, given in the order of the pipeline."""

    def __init__(
        self,
        stages: Sequence[Stage],
        database: Database,
        bus: Bus,
        threads: int,
        *,
        supervisor: Supervisor | None = None,
        retry_delays_s: Sequence[float] = RETRY_DELAYS_S,
        on_outage: Callable[[OutageError], None] = lambda error: log.warning("Waiting: %s", error),
    ) -> None:
        self._stages = {stage.name: stage for stage in stages}
        self.stage_names = tuple(self._stages)
        self._database, self._bus = database, bus
        self._retry_delays_s, self._on_outage = retry_delays_s, on_outage
        # Later stages go first, so that a photo is finished while it is still decoded.
        lanes = [Lane(s.name, background, s.batch_size) for background in (False, True) for s in reversed(stages)]
        # In an import, a debounced stage comes last instead, and so does its work once and not for every batch.
        gathering = {stage.name for stage in stages if isinstance(stage, Debounced)}
        self._lanes = sorted(lanes, key=lambda lane: lane.background and lane.stage in gathering)
        self._debounced = {stage.name: stage for stage in stages if threads and isinstance(stage, Debounced)}
        self._debounce_ends = dict.fromkeys(self._debounced, 0.0)
        self._busy: set[int] = set()
        loops = [Loop(f"worker-{n}", lambda _: self.step(timeout_s=0.05), 0) for n in range(threads)]
        self._running = (supervisor or Supervisor()).running(*loops)

    def __enter__(self) -> Self:
        self._running.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        """Finishes the batches in hand."""
        self._running.__exit__(None, None, None)

    def step(self, timeout_s: float = 0) -> bool:
        """Handles one batch on this thread, and says whether there was one."""
        now = time.monotonic()
        resting = [
            name for name, stage in self._debounced.items() if stage.debounce and now < self._debounce_ends[name]
        ]
        batch = self._bus.take([lane for lane in self._lanes if lane.stage not in resting], timeout_s)
        if not batch:
            return False
        if (name := str(batch[0].stage)) in self._debounced and not batch[0].background:  # No pause after a lone event.
            self._debounce_ends[name] = time.monotonic() + min(DEBOUNCE_PER_EVENT_S * (len(batch) - 1), MAX_DEBOUNCE_S)
        in_hand = deque(batch)
        self._busy.add(threading.get_ident())
        try:
            with inference.alone(len(batch) == len(self._busy) == 1 and not batch[0].background):
                self._handle(self._stages[name], in_hand)
        except OutageError as error:
            self._bus.later(list(in_hand), OUTAGE_DELAY_S)
            self._on_outage(error)
            time.sleep(OUTAGE_DELAY_S / 10)
        except Exception:  # The thread must outlive whatever the database answers to the loop's own statements.
            log.exception("Stage %s could not keep its books", batch[0].stage)
            self._bus.later(list(in_hand), OUTAGE_DELAY_S)
            self._on_outage(OutageError(f"The database {self._database.name} refused a statement."))
        finally:
            self._busy.discard(threading.get_ident())
        return True

    def _handle(self, stage: Stage, in_hand: deque[Event]) -> None:
        """Removes from `in_hand` each event that it has answered the bus for."""
        due, background = self._due(stage, in_hand), in_hand[0].background
        findings: dict[int, Any] = {}
        failures: dict[int, Exception] = {}
        outage, deadline = None, time.monotonic() + BACKGROUND_SLICE_S
        for count, event in enumerate(list(in_hand), 1):
            if due.get(event.sequence) == event.at:
                del due[event.sequence]  # A batch may hold an event twice.
                try:
                    with crashes.watched(self._database, event) if event.again else nullcontext():
                        findings[event.sequence] = stage.examine(event.message)
                except OutageError as error:
                    outage = error
                except Exception as error:
                    failures[event.sequence] = error
            # The rest may need another model than the one that is down, or may be holding up a citizen's report.
            if outage or (background and time.monotonic() > deadline):
                self._bus.later([in_hand.pop() for _ in range(len(in_hand) - count)][::-1], 0)
                break
        failures |= self._record(stage, findings, background)
        answered = [in_hand.popleft() for _ in range(len(in_hand) - bool(outage))]
        failed = list({event.sequence: event for event in answered if event.sequence in failures}.values())
        unanswered = {id(event) for event in failed}
        self._bus.done([event for event in answered if id(event) not in unanswered])
        in_hand.extendleft(reversed(failed))
        for event in failed:
            self._count_failure(event, failures[event.sequence])
            in_hand.popleft()
        if outage:
            raise outage

    def _due(self, stage: Stage, batch: Iterable[Event]) -> dict[int, datetime]:
        """The time tells an event from one that had its number before the database was restored from a backup."""
        with self._database.read_autocommit() as connection:
            sequences = (event.sequence for event in batch)
            rows = execute_where_in(connection, ALIVE, tasks.c.sequence, sequences, own_stage=stage.name)
        return {row.sequence: row.at for row in rows}

    def _record(self, stage: Stage, findings: dict[int, Any], background: bool) -> dict[int, Exception]:
        if not findings:
            return {}
        try:
            with self._database.write() as connection:
                # Of two workers that were given the same event, only the one that removes its task writes anything.
                removed = execute_where_in(connection, FINISH, tasks.c.sequence, findings, own_stage=stage.name)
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

    def _count_failure(self, event: Event, error: Exception) -> None:
        about = {"stage": event.stage, "sequence": event.sequence, "subject": event.subject}
        log.error("Stage %s failed on event %d", event.stage, event.sequence, exc_info=error, extra=about)
        failed = tasks.update().where(events.task_of(event))
        last_try = 0 if isinstance(error, crashes.CrashError) else len(self._retry_delays_s)
        failed = failed.values(tries=tasks.c.tries + 1, dead=tasks.c.tries >= last_try, error=repr(error))
        with self._database.write() as connection:
            task = connection.execute(failed.returning(tasks.c.tries, tasks.c.dead)).first()
        if task is None:
            self._bus.done([event])
        elif task.dead:
            self._bus.dead_letter(event, repr(error))
        else:
            self._bus.later([event], self._retry_delays_s[task.tries - 1])
