"""`roadtriage backup`, `restore` and `check`."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from roadtriage_core.errors import OutageError, UserError

if TYPE_CHECKING:
    from roadtriage_cli.backup.files import Fault
    from roadtriage_cli.settings import Settings


def add_commands(subparsers: Any) -> None:
    backup = subparsers.add_parser("backup", help="copy the database and the photos to a folder, while services run")
    backup.add_argument("folder", type=Path, metavar="FOLDER", help="a new folder, or an earlier backup to update")
    backup.set_defaults(command=_backup)

    restore = subparsers.add_parser("restore", help="put a backup in place, once the services are stopped")
    restore.add_argument("folder", type=Path, metavar="FOLDER", help="what `roadtriage backup` wrote")
    restore.add_argument("--replace", action="store_true", help="discard the reports that the database holds now")
    restore.set_defaults(command=_restore)

    check = subparsers.add_parser("check", help="name each file that the database refers to and the store lacks")
    check.add_argument("--contents", action="store_true", help="also read each file, to find those that are damaged")
    check.set_defaults(command=_check)

    for parser in (backup, restore, check):
        parser.add_argument("--data-dir", type=Path, metavar="DIR", help="the data folder of `roadtriage serve`")


def _backup(options: argparse.Namespace) -> None:
    from roadtriage_cli.backup.backing_up import back_up
    from roadtriage_core.context import open_database, open_store, require_archive

    require_archive(settings := _settings(options))
    with closing(open_database(settings)) as database, closing(open_store(settings)) as store:
        done = back_up(database, store, options.folder)
    print(f"{options.folder} holds the database and {done.file_count:,} files, of which {done.copied_count:,} are new.")
    _report(done.faults, "The backup is complete but for these files, which the photo store has lost")


def _restore(options: argparse.Namespace) -> None:
    from roadtriage_cli.backup.restoring import restore
    from roadtriage_core.context import open_database, open_store

    settings = _settings(options)
    with closing(open_database(settings)) as database, closing(open_store(settings)) as store:
        done = restore(options.folder, database, store, replace=options.replace)
    print(f"Restored the database and {done.copied_count:,} of its {done.file_count:,} files; the rest were there.")
    if settings.nats_url:
        _purge_public_events(settings)
    _report(done.faults, "The restore is complete but for these files, which the backup has lost")


def _purge_public_events(settings: "Settings") -> None:
    """The stream may hold events that the restored log lacks."""
    from roadtriage_core.bus.jetstream.bus import NatsBus
    from roadtriage_core.bus.jetstream.wire import PUBLIC
    from roadtriage_core.context import open_context

    with closing(open_context(settings)) as context:
        assert isinstance(context.bus, NatsBus)
        try:
            context.bus.purge_public_events()
        except OutageError as error:
            print(f"{error} Run `nats stream purge {PUBLIC}` yourself.", file=sys.stderr)


def _check(options: argparse.Namespace) -> None:
    from roadtriage_cli.backup import files
    from roadtriage_core.context import open_database, open_store, require_archive

    require_archive(settings := _settings(options))
    with closing(open_database(settings)) as database, closing(open_store(settings)) as store:
        wanted = files.referenced(database)
        sound = set() if options.contents else files.present(store)
        faults = files.copy({key: owner for key, owner in wanted.items() if key not in sound}, store, None)
        still_wanted = files.referenced(database) if faults else wanted  # An erasure may have come in between.
    _report([fault for fault in faults if fault.key in still_wanted], "The photo store has lost these files")
    print(f"The photo store has all {len(wanted):,} files that the database refers to.")


def _report(faults: Sequence["Fault"], meaning: str) -> None:
    for fault in faults:
        print(*fault, sep="\t")
    if faults:
        raise UserError(f"{meaning}: {len(faults):,} in all.")


def _settings(options: argparse.Namespace) -> "Settings":
    from roadtriage_cli.settings import load_settings

    return load_settings(data_dir=options.data_dir)
