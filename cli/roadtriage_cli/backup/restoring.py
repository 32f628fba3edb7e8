"""Puts a backup in place of the database and into the photo store."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sql

from roadtriage_cli.backup import files
from roadtriage_cli.backup.backing_up import Outcome
from roadtriage_cli.backup.rows import copy_rows
from roadtriage_cli.tables import metadata
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.context import DATABASE_FILE, STORE_FOLDER
from roadtriage_core.database import Database
from roadtriage_core.database.schema import migrate, revision_of, upgrade
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.store import FolderStore, Store, sync_to_disk
from roadtriage_ingest.privacy import erasure, markers

_OTHER_CLIENTS = sql.text("""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND application_name LIKE 'roadtriage%'
""")


def restore(folder: Path, database: Database, store: Store, *, replace: bool) -> Outcome:
    """The files go first and the database last, in one step, so an interrupted restore can be run again."""
    if not (folder / DATABASE_FILE).is_file():
        raise UserError(f"{folder} holds no finished backup; give the folder that `roadtriage backup` wrote.")
    with _current_copy(folder / DATABASE_FILE) as backup:
        _require_stopped(database)
        if not replace:
            _require_empty(database)
        _erase_again(backup, database, store, FolderStore(folder / STORE_FOLDER))
        wanted = files.referenced(backup)
        needed = {fault.key: fault.owner for fault in files.copy(wanted, store, None)}
        faults = files.copy(needed, FolderStore(folder / STORE_FOLDER), store)
        _require_stopped(database)
        (_replace_file if database.embedded else _replace_tables)(backup, database)
    return Outcome(len(wanted) - len(faults), len(needed) - len(faults), faults)


def _erase_again(backup: Database, database: Database, store: Store, backed_up: Store) -> None:
    """What was erased after the backup was made is erased in it, before any of it is put in place."""
    erased = markers.in_store(store) | markers.in_store(backed_up)
    with suppress(sql.exc.DatabaseError, OutageError), database.read() as connection:  # It may be damaged or empty.
        erased |= markers.in_database(connection)
    markers.keep(store, erased)
    with backup.write() as connection:
        erasure.apply_markers(connection, erased)


@contextmanager
def _current_copy(path: Path) -> Iterator[Database]:
    """The backup itself may be read-only, and stays at its own revision."""
    with TemporaryDirectory() as scratch:
        copy = Path(shutil.copyfile(path, Path(scratch) / path.name))
        with closing(sqlite3.connect(copy)) as raw:
            try:
                [verdict] = raw.execute("PRAGMA quick_check(1)").fetchone()
            except sqlite3.DatabaseError as error:
                verdict = str(error)
        with closing(Database.in_file(copy)) as backup:
            if verdict == "ok":
                with backup.read() as connection:
                    verdict = "ok" if revision_of(connection, backup) else "it is empty"
            if verdict != "ok":
                raise UserError(f"The backup's database {path} is damaged: {verdict}.")
            migrate(backup)
            yield backup


def _replace_file(backup: Database, database: Database) -> None:
    """It reads nothing of the old file, which may be damaged."""
    path = _path(database)
    backup.close()
    new = Path(shutil.copyfile(_path(backup), path.with_suffix(".restored")))
    sync_to_disk(path.parent, Path(new.name))
    for suffix in ("-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
    new.replace(path)
    sync_to_disk(path.parent, Path(path.name))


def _replace_tables(backup: Database, database: Database) -> None:
    with backup.read() as source, database.write(unhurried=True) as target:
        ours = _table_names(revision_of(target, database) or "head")
        for name in ours.intersection(sql.inspect(target).get_table_names()):
            sql.Table(name, sql.MetaData()).drop(target)
        upgrade(target, database)
        copy_rows(source, target, sorted(metadata.tables))


def _table_names(revision: str) -> set[str]:
    with TemporaryDirectory() as scratch, closing(Database.in_file(Path(scratch) / "empty.db")) as empty:
        migrate(empty, revision)
        return set(sql.inspect(empty.engine).get_table_names())


def _path(database: Database) -> Path:
    return Path(str(database.engine.url.database))


def _require_empty(database: Database) -> None:
    try:
        with database.read() as connection:
            there = sql.inspect(connection).has_table(reports.name)
            count = connection.scalar(sql.select(sql.func.count()).select_from(reports)) if there else 0
    except sql.exc.DatabaseError as error:
        raise UserError(f"The database {database.name} is damaged: {error.orig}. --replace discards it.") from error
    if count:
        raise UserError(
            f"The database {database.name} holds {count:,} reports, and a restore would discard all that is newer "
            "than the backup. Back it up to another folder, and then add --replace."
        )


def _require_stopped(database: Database) -> None:
    """A running service keeps a connection open."""
    if not database.embedded:
        with database.read_autocommit() as connection:
            in_use = bool(connection.scalar(_OTHER_CLIENTS))
    else:
        database.close()
        with closing(sqlite3.connect(_path(database), timeout=0)) as raw:
            try:
                raw.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
                in_use = False
            except sqlite3.DatabaseError as error:
                in_use = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    if in_use:
        raise UserError(f"Services are using the database {database.name}. Stop them all, and then restore.")
