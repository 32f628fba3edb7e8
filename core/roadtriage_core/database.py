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

Record = Row[Any]
MAX_PARAMETERS = 10_000


class Database:
    def __init__(self, url: sql.URL, *, durable: bool = True) -> None:
        self._embedded = url.get_backend_name() == "sqlite"
        self.engine = sql.create_engine(url, pool_size=8, max_overflow=-1 if self._embedded else 16)
        self.name = url.render_as_string(hide_password=True)
        # SQLite's own waiting sleeps and polls; a lock hands over at once.
        self._one_writer = threading.Lock() if self._embedded else nullcontext()
        if self._embedded:
            sql.event.listen(self.engine, "connect", lambda driver, _: _configure_sqlite(driver, durable))

    @classmethod
    def in_file(cls, path: Path, *, durable: bool = True) -> "Database":
        return cls(sql.URL.create("sqlite", database=str(path)), durable=durable)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot."""
        with self._outages(), self.engine.connect() as connection:
            snapshot = "BEGIN" if self._embedded else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            connection.exec_driver_sql(snapshot)
            yield connection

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
        except DBAPIError as error:
            if error.connection_invalidated or isinstance(error, OperationalError | InterfaceError):
                raise OutageError(f"The database {self.name} cannot be used: {error.orig}") from error
            raise


def _configure_sqlite(driver: Any, durable: bool) -> None:
    driver.isolation_level = None  # `read` and `write` begin transactions themselves.
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", f"synchronous={'FULL' if durable else 'OFF'}"):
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
