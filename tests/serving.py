"""A real server on free loopback ports, inside the test's process."""

import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import sqlalchemy as sql

from roadtriage_cli import services
from roadtriage_cli.hosting import hosted
from roadtriage_cli.settings import Settings
from roadtriage_core.bus.tables import tasks
from roadtriage_core.context import DATABASE_FILE, open_context
from roadtriage_core.web.credentials import Kind, issue
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission

# Starts faster; photos stay pending.
WITHOUT_MODELS = tuple(name for name in services.NAMES if name not in ("segment", "detect"))


class Server:
    """`admin` and `anonymous` are httpx clients, and `token` is the admin's API key."""

    def __init__(self, context, ports, clients):
        self.context, self._clients = context, clients
        self.url, self.grpc_address = f"http://127.0.0.1:{ports.http}", f"127.0.0.1:{ports.grpc}"
        self.token = self.key("admin", name="operator")
        self.admin, self.anonymous = self.client(self.token), self.client()

    def key(self, *scopes, name="tester"):
        with self.context.database.write() as connection:
            return issue(connection, Kind.KEY, name, scopes)[1]

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Plain HTTP on loopback: loading certificates would only cost time.
        client = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        return self._clients.enter_context(client)

    def rows(self, query):
        with self.context.database.read() as connection:
            return connection.execute(query).all()

    def settle(self, timeout_s=120):
        """Waits until every stage has finished."""
        deadline = time.monotonic() + timeout_s
        while waiting := self.rows(sql.select(tasks).limit(5)):
            assert time.monotonic() < deadline and not any(task.error for task in waiting), waiting
            time.sleep(0.02)

    def submit(self, **fields):
        receipt = Intake(self.context).submit(Submission("test", **fields))
        self.settle()
        return receipt.report_id


@cache
def _migrated():
    """A copy is quicker than migrating for each test."""
    with TemporaryDirectory() as name:
        open_context(Settings(data_dir=name)).close()
        return Path(name, DATABASE_FILE).read_bytes()


@contextmanager
def serving(folder, names=services.NAMES, **settings):
    chosen = Settings(**{"data_dir": folder, "port": 0, "grpc_port": 0, "workers": 1} | settings)
    if not chosen.database_url and not (chosen.data_dir / DATABASE_FILE).exists():
        chosen.data_dir.mkdir(parents=True, exist_ok=True)
        (chosen.data_dir / DATABASE_FILE).write_bytes(_migrated())
    with (
        closing(open_context(chosen)) as context,
        hosted(context, services.with_companions(names)) as ports,
        ExitStack() as clients,
    ):
        yield Server(context, ports, clients)
