"""Transactions on SQLite or PostgreSQL."""

import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Column, Connection, Row, Table
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from roadtriage_core.errors import OutageError

Record = Row[*tuple[Any, ...]]
MAX_PARAMETERS = 10_000
# Both ends notice within a minute that the other has vanished, so a lost node does not keep its locks.
POSTGRESQL_DEFAULTS = {
    "application_name": "roadtriage",
    "connect_timeout": "5",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
    "options": "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3 -c jit=off",
}
TOO_LARGE, READ_ONLY = "54", "25006"  # SQLSTATEs: the first is the statement's own fault, the second a failover's.


class Database:
    def __init__(self, url: sql.URL, *, durable: bool = True) -> None:
        self._embedded = url.get_backend_name() == "sqlite"
        # An error's parameters would carry citizens' text into the logs.
        self.engine = sql.create_engine(
            url, pool_size=8, max_overflow=-1 if self._embedded else 16, pool_use_lifo=True, hide_parameters=True
        )
        self._reader = self.engine
        self.name = url.set(query={}).render_as_string(hide_password=True)
        # SQLite's own waiting sleeps and polls; a lock hands over at once.
        self._one_writer = threading.Lock() if self._embedded else nullcontext()
        if self._embedded:
            sql.event.listen(self.engine, "connect", lambda driver, _: _configure_sqlite(driver, durable))
        else:
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")

    @classmethod
    def in_file(cls, path: Path, *, durable: bool = True) -> "Database":
        return cls(sql.URL.create("sqlite", database=str(path)), durable=durable)

    @classmethod
    def on_server(cls, url: str) -> "Database":
        given = sql.make_url(url)
        return cls(given.set(drivername="postgresql+psycopg", query=POSTGRESQL_DEFAULTS | dict(given.query)))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._outages(), self._reader.connect() as connection:
            if self._embedded:
                connection.exec_driver_sql("BEGIN")
            yield connection
            if not self._embedded:
                connection.commit()  # After a rollback, psycopg would prepare all its statements again.

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._outages(), self._one_writer, self.engine.begin() as connection:
            if self._embedded:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except sql.exc.TimeoutError as error:
            raise OutageError(f"Every connection to the database {self.name} is busy.") from error
        except DBAPIError as error:
            state = getattr(error.orig, "sqlstate", None) or ""
            if state == READ_ONLY:
                self.engine.dispose()  # New connections find the new primary.
            down = isinstance(error, OperationalError | InterfaceError) and not state.startswith(TOO_LARGE)
            if down or error.connection_invalidated or state == READ_ONLY:
                cause = str(error.orig).partition("\n")[0]
                raise OutageError(f"The database {self.name} cannot be used: {cause}") from error
            raise


def _configure_sqlite(driver: Any, durable: bool) -> None:
    driver.isolation_level = None  # `read` and `write` begin transactions themselves.
    lasting = ("synchronous=FULL", "secure_delete=ON") if durable else ("synchronous=OFF",)
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", *lasting):
        driver.execute(f"PRAGMA {pragma}")


def lock(connection: Connection, name: str) -> None:
    """Makes transactions that take the same name run one at a time, as all of SQLite's do anyway."""
    if connection.dialect.name == "postgresql":
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(zlib.crc32(f"roadtriage.{name}".encode()))))


def next_number(connection: Connection, column: Column[int]) -> int:
    """The number after the column's highest. It stays free until the commit, so numbers follow the order of commits."""
    lock(connection, column.table.name)
    return (connection.scalar(sql.select(sql.func.max(column))) or 0) + 1


def among(
    connection: Connection, statement: Any, column: sql.ColumnElement[Any], values: Iterable[Any]
) -> list[Record]:
    """Runs a select, update or delete where `column` is one of any number of values, and gives the rows, if any."""
    ordered = sorted(set(values))
    rows: list[Record] = []
    for start in range(0, len(ordered), MAX_PARAMETERS):
        result = connection.execute(statement.where(column.in_(ordered[start : start + MAX_PARAMETERS])))
        rows += result.all() if result.returns_rows else []
    return rows


def insert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts rows, and sets the given columns of those whose primary key exists."""
    if not rows:
        return
    statement: Any = sqlite.insert(table)
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql  # Slow to import, and only loaded anyway on PostgreSQL.

        statement = postgresql.insert(table)
    values = {name: statement.excluded[name] for name in rows[0]}
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=values), rows)
