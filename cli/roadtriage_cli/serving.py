"""All the services in one process, and the way in for whoever holds the data folder."""

import logging
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

import sqlalchemy as sql
from filelock import FileLock, Timeout
from pydantic import ValidationError

from roadtriage_cli import services
from roadtriage_cli.hosting import Ports, host
from roadtriage_cli.settings import Settings
from roadtriage_cli.standalone import watched
from roadtriage_console.access.keys import KeyRequest, make_key
from roadtriage_console.tables import accounts
from roadtriage_core.context import Context, open_context
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.errors import UserError
from roadtriage_core.web import Caller, Problem, Scope
from roadtriage_core.web.credentials import Kind, issue
from roadtriage_core.web.guard import is_loopback

COMMAND_LINE = Caller("(command line)", frozenset(Scope))  # No account or key can take this name.
FIRST_KEY = KeyRequest(name="operator", scopes=[Scope.ADMIN])


def serve(settings: Settings, *, open_browser: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with _only_server(settings), closing(open_context(settings)) as context, watched(context, services.NAMES):
        host(context, services.NAMES, partial(_welcome, context, open_browser))


def print_new_key(settings: Settings, name: str, scopes: Sequence[str]) -> None:
    if not settings.database_url and not settings.data_dir.is_dir():
        raise UserError(f"There is no data folder {settings.data_dir}; give the server's as --data-dir.")
    try:
        wanted = KeyRequest.model_validate({"name": name, "scopes": scopes})
        with closing(open_context(settings)) as context, context.database.write() as connection:
            key = make_key(connection, COMMAND_LINE, wanted)
    except ValidationError:
        raise UserError("A key's name has up to 64 letters, digits, spaces and . @ + ' - signs.") from None
    except Problem as problem:
        raise UserError(problem.detail) from None
    print(key.token)
    print("It is shown this once. Enter it at /sign-in, or send it as `Authorization: Bearer KEY`.", file=sys.stderr)


@contextmanager
def _only_server(settings: Settings) -> Iterator[None]:
    """Two servers would each miss the other's events. The system frees the lock however the process ends."""
    lock = FileLock(settings.data_dir / "serve.lock", blocking=False)
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise UserError(f"Another server is using {settings.data_dir}; stop it, or give another --data-dir.") from None
    except OSError as error:
        raise UserError(f"Cannot use the data folder {settings.data_dir}: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def _welcome(context: Context, open_browser: bool, ports: Ports) -> None:
    settings = context.settings
    name = f"[{settings.host}]" if ":" in settings.host else settings.host
    url = settings.public_url or f"http://{'localhost' if name in ('0.0.0.0', '[::]') else name}:{ports.http}"
    lines = [
        f"Console         {url}/",
        f"Citizen's form  {url}/report",
        f"REST, Open311   {url}/openapi.json, {url}/open311/v2/",
        f"gRPC            {name}:{ports.grpc}",
        f"Data            {settings.data_dir.resolve()}",
        "",
    ]
    with context.database.write() as connection:
        if connection.scalar(sql.select(sql.exists(credentials.select()) | sql.exists(accounts.select()))):
            lines.append(f"No key or password? `roadtriage key --data-dir {settings.data_dir}` makes a new key.")
        else:
            token = make_key(connection, COMMAND_LINE, FIRST_KEY).token
            lines += [f"Your API key, shown this once: {token}", f"Sign in: {url}/sign-in#{token}"]
        if open_browser:  # Other users can read a browser's command line, so this link works once.
            link = f"{url}/sign-in#{issue(connection, Kind.LINK, COMMAND_LINE.name, [Scope.ADMIN])[1]}"
    if not is_loopback(settings.host) and not url.startswith("https"):
        lines.append("Other machines can reach this server, without encryption: put an HTTPS proxy in front of it.")
    print(*lines, "Ctrl+C stops the server.", sep="\n", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
