"""Runs each service as a child process, and starts again any that ends."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial

from roadtriage_cli.services import NAMES, with_companions
from roadtriage_cli.settings import Settings
from roadtriage_cli.standalone import FRONT, require_broker, retry_on_outage
from roadtriage_core.context import open_database
from roadtriage_core.database.schema import migrate
from roadtriage_core.errors import UserError
from roadtriage_core.monitoring.logs import log_as_json

# With no ingress to split the paths, the services that answer HTTP share a process and so a port.
GROUPS = (FRONT, *((name,) for name in NAMES if name not in with_companions(FRONT)))
CHECK_S = 1.0
GRACE_S = 30.0
if sys.platform == "win32":
    TERMINAL_CLOSED = signal.SIGBREAK
else:
    TERMINAL_CLOSED = signal.SIGHUP

log = logging.getLogger(__name__)


def supervise(settings: Settings) -> None:
    require_broker(settings)
    log_as_json("up", settings.log_level)
    with closing(open_database(settings)) as database:
        retry_on_outage(partial(migrate, database))
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, TERMINAL_CLOSED):
        signal.signal(number, lambda *_: stopping.set())
    children = {group: _start(group, settings) for group in GROUPS}
    log.info("The console will be on %s port %d; `roadtriage key` makes a key for it", settings.host, settings.port)
    try:
        while not stopping.wait(CHECK_S):
            for group, child in children.items():
                if child.poll() == 1:  # It refused to start, and would again.
                    raise UserError(f"The service {'+'.join(group)} cannot run; the cause is above.")
                if child.returncode is not None:
                    log.error("%s ended with status %d, and is started again", "+".join(group), child.returncode)
                    children[group] = _start(group, settings)
    finally:
        _stop(list(children.values()))


def _start(group: tuple[str, ...], settings: Settings) -> "subprocess.Popen[bytes]":
    ports = {}
    if settings.metrics_port:
        ports["ROADTRIAGE_METRICS_PORT"] = str(settings.metrics_port + GROUPS.index(group))
    return subprocess.Popen([sys.executable, "-m", "roadtriage_cli", "service", *group], env=os.environ | ports)


def _stop(children: "list[subprocess.Popen[bytes]]") -> None:
    deadline = time.monotonic() + GRACE_S
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
