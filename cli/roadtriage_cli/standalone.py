"""A service as a process of its own, which waits for its servers and reports on itself."""

import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TypeVar

import sqlalchemy as sql

from roadtriage_cli.hosting import host, try_models
from roadtriage_cli.services import BESIDE_CONSOLE
from roadtriage_cli.settings import Settings
from roadtriage_contracts.views.dedupe import sightings
from roadtriage_core.context import Context, open_context
from roadtriage_core.database import execute_where_in
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.monitoring.logs import log_as_json

FRONT = ("ingest", "console")  # They take reports and decisions while the broker or the photo store is down.
RETRY_S = 2.0
Result = TypeVar("Result")

log = logging.getLogger(__name__)


def run_services(settings: Settings, names: Sequence[str]) -> None:
    require_broker(settings)
    log_as_json(_process_name(names), settings.log_level)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # A container's first process would otherwise ignore it.
    with closing(retry_on_outage(partial(open_context, settings))) as context, watched(context, names):
        try:
            _check_ready(context, names)
        except OutageError as error:
            log.warning("Not ready yet: %s", error)
        host(context, names, lambda ports: log.info("Started", extra={"http": ports.http, "grpc": ports.grpc}))


def require_broker(settings: Settings) -> None:
    if not settings.nats_url:
        raise UserError(
            "Separate services need ROADTRIAGE_NATS_URL. `roadtriage serve` runs them all without a broker."
        )


def retry_on_outage(attempt: Callable[[], Result]) -> Result:
    while True:
        try:
            return attempt()
        except OutageError as error:
            log.warning("%s Trying again.", error)
            time.sleep(RETRY_S)


@contextmanager
def watched(context: Context, names: Sequence[str]) -> Iterator[None]:
    """Adds the metrics, probes and traces that the settings ask for."""
    settings = context.settings
    with ExitStack() as running:
        if settings.metrics_port or settings.otlp_url:
            from roadtriage_core.monitoring.metrics import Backlog, Health, Metrics, StoreUp
            from roadtriage_core.monitoring.probes import serving_probes
            from roadtriage_core.monitoring.watched_bus import WatchedBus

            metrics, traces = Metrics(), None
            if settings.otlp_url:
                from roadtriage_core.monitoring.tracing import Traces

                traces = Traces(
                    settings.otlp_url, settings.trace_share, _process_name(names), partial(_latest_reports, context)
                )
            metrics.registry.register(Health(context))
            if "console" in names:
                metrics.registry.register(Backlog(context.database, context.bus))
                metrics.registry.register(StoreUp(context.photos.store))
            context.bus = bus = WatchedBus(context.bus, metrics, traces)
            if settings.metrics_port:
                checks: dict[str, Callable[[], None]] = {"/livez": bus.check_progress}
                checks["/healthz"] = partial(_check_health, context, bus.check_progress)
                checks["/readyz"] = partial(_check_ready, context, names)
                running.enter_context(serving_probes((settings.host, settings.metrics_port), metrics.registry, checks))
        yield


def _process_name(names: Sequence[str]) -> str:
    return "+".join(name for name in names if "console" not in names or name not in BESIDE_CONSOLE)


def _latest_reports(context: Context, defect_ids: list[str]) -> dict[str, str]:
    query = sql.select(sightings.c.defect_id, sightings.c.report_id).order_by(sightings.c.id)
    with context.database.read() as connection:
        rows = execute_where_in(connection, query, sightings.c.defect_id, defect_ids)
    return {row.defect_id: row.report_id for row in rows}


def _check_health(context: Context, check_progress: Callable[[], None]) -> None:
    """A failing loop is no cause for a restart, which would also stop all that the process still does well."""
    check_progress()
    if failing := context.supervisor.failing():
        raise OutageError("\n".join(f"The loop {name} keeps failing. {error}" for name, error in failing.items()))


def _check_ready(context: Context, names: Sequence[str]) -> None:
    with context.database.read() as connection:
        connection.execute(sql.select(1))
    if not set(names) & set(FRONT):
        context.bus.check()
        if set(names) - {"prioritise"}:
            context.photos.store.check()
    try_models(context, names)
