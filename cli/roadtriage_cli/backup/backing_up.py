"""Makes or updates a backup, while the services run."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sql
from filelock import FileLock, Timeout

from roadtriage_cli.backup import files
from roadtriage_cli.backup.rows import copy_rows, tables_of
from roadtriage_core.bus.tables import events
from roadtriage_core.context import DATABASE_FILE, STORE_FOLDER
from roadtriage_core.database import Database
from roadtriage_core.database.schema import migrate, revision_of
from roadtriage_core.errors import UserError
from roadtriage_core.store import FolderStore, Store, sync_to_disk
from roadtriage_ingest.privacy.markers import ERASED_FOLDER

MARKER = "roadtriage-backup"
MAX_SNAPSHOTS = 5
_LOG = sql.select(events.c.sequence, events.c.at)


class Outcome(NamedTuple):
    file_count: int
    copied_count: int
    faults: list[files.Fault]


def back_up(database: Database, store: Store, folder: Path) -> Outcome:
    """Until its last step, an earlier backup in the folder stays whole."""
    if folder.exists() and not (folder / MARKER).exists() and (folder.is_file() or _has_files(folder)):
        raise UserError(f"{folder} is neither empty nor an earlier backup; give another folder.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / MARKER).touch()
        with FileLock(folder / "backup.lock", blocking=False):
            return _update(database, store, folder)
    except Timeout:
        raise UserError(f"Another backup is being written to {folder}.") from None
    except OSError as error:
        raise UserError(f"Cannot write the backup to {folder}: {error.strerror}.") from error


def _has_files(folder: Path) -> bool:
    return any(path.name != "lost+found" for path in folder.iterdir())  # A new volume has that folder.


def _update(database: Database, store: Store, folder: Path) -> Outcome:
    target, snapshot, copied_count = FolderStore(folder / STORE_FOLDER), folder / "unfinished.db", 0
    for _ in range(MAX_SNAPSHOTS):
        wanted = _take_snapshot(database, snapshot)
        _require_same_archive(snapshot, folder)
        wanted |= dict.fromkeys(store.keys(ERASED_FOLDER), "the list of erasures")
        held = files.present(target)
        new = {key: owner for key, owner in wanted.items() if key not in held}
        faults = files.copy(new, store, target)
        copied_count += len(new) - len(faults)
        # A file that was erased or replaced since the snapshot calls for a newer one.
        if not faults or {fault.key for fault in faults} <= files.referenced(database).keys():
            break
    sync_to_disk(folder, Path(snapshot.name))
    snapshot.replace(folder / DATABASE_FILE)
    sync_to_disk(folder, Path(DATABASE_FILE))
    for key in held - wanted.keys():  # What was erased leaves the backup too.
        if not key.startswith(ERASED_FOLDER):
            target.delete(key)
    return Outcome(len(wanted) - len(faults), copied_count, faults)


def _take_snapshot(database: Database, path: Path) -> dict[str, str]:
    for leftover in path.parent.glob(f"{path.name}*"):
        leftover.unlink()
    with closing(Database.in_file(path, durable=False)) as copy, database.read() as source:
        if not (revision := revision_of(source, database)):
            raise UserError(f"The database {database.name} is empty, so there is nothing to back up.")
        migrate(copy, revision)
        with copy.write() as target:
            copy_rows(source, target, [table.name for table in tables_of(target)])
        return files.referenced(copy)


def _require_same_archive(snapshot: Path, folder: Path) -> None:
    """A nightly job must not replace the only good backup with an archive that has been emptied or set back."""
    if not (folder / DATABASE_FILE).exists():
        return
    with closing(Database.in_file(folder / DATABASE_FILE)) as earlier, earlier.read() as connection:
        last = connection.execute(_LOG.order_by(events.c.sequence.desc()).limit(1)).first()
    with closing(Database.in_file(snapshot)) as newer, newer.read() as connection:
        same = not last or connection.execute(_LOG.where(events.c.sequence == last.sequence)).first() == last
    if not same:
        snapshot.unlink()
        raise UserError(
            f"{folder} holds a backup of another archive, or of work that this one has lost. "
            "It was left as it is; give another folder."
        )
