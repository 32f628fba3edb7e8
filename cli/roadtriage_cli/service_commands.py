"""`roadtriage service`, `up`, `migrate` and `dead-letters`."""

import argparse
from contextlib import closing
from typing import TYPE_CHECKING, Any

from roadtriage_cli.services import BESIDE_CONSOLE, NAMES, with_companions
from roadtriage_cli.threads import one_thread_for_each_library

if TYPE_CHECKING:
    from roadtriage_cli.settings import Settings


def add_commands(subparsers: Any) -> None:
    service = subparsers.add_parser("service", help="run one service against the configured servers")
    service.add_argument("names", nargs="+", choices=NAMES, metavar="NAME", help=f"one or more of {', '.join(NAMES)}")
    beside = ", ".join(BESIDE_CONSOLE)
    service.add_argument("--alone", action="store_true", help=f"do not run {beside} beside the console")
    service.set_defaults(command=_service)

    up = subparsers.add_parser("up", help="run every service as its own process on this machine")
    up.set_defaults(command=_up)

    migrate = subparsers.add_parser("migrate", help="bring the database's schema up to date")
    migrate.set_defaults(command=_migrate)

    dead = subparsers.add_parser("dead-letters", help="list or replay the events that used up their tries")
    actions = dead.add_subparsers(required=True, metavar="ACTION")
    actions.add_parser("list", help="show each with its error").set_defaults(command=_list)
    replay = actions.add_parser("replay", help="try them again")
    replay.add_argument("sequences", nargs="*", type=int, metavar="NUMBER", help="from the list; by default all")
    replay.set_defaults(command=_replay)


def _service(options: argparse.Namespace) -> None:
    settings = _settings()
    from roadtriage_cli.standalone import run_services

    named = [name for name in NAMES if name in options.names]
    run_services(settings, named if options.alone else with_companions(named))


def _up(options: argparse.Namespace) -> None:
    settings = _settings()
    from roadtriage_cli.supervisor import supervise

    supervise(settings)


def _migrate(options: argparse.Namespace) -> None:
    settings = _settings()
    from roadtriage_core.context import open_database
    from roadtriage_core.database.schema import migrate

    with closing(open_database(settings)) as database:
        print(f"The database {database.name} is at revision {migrate(database)}.")


def _list(options: argparse.Namespace) -> None:
    settings = _settings()
    from roadtriage_core.bus.dead_letters import letters
    from roadtriage_core.bus.jetstream.bus import NatsBus
    from roadtriage_core.context import open_existing

    with closing(open_existing(settings)) as context:
        found = letters(context)
        for event, error in found:
            print(event.sequence, f"{event.at:%Y-%m-%dT%H:%M:%SZ}", event.stage, repr(event.subject), error, sep="\t")
        if not found:
            print("No event has used up its tries.")
        for cause in context.bus.undecodable() if isinstance(context.bus, NatsBus) else ():
            print("undecodable", repr(cause), sep="\t")


def _replay(options: argparse.Namespace) -> None:
    settings = _settings()
    from roadtriage_core.bus.dead_letters import replay
    from roadtriage_core.context import open_existing

    with closing(open_existing(settings)) as context:
        print(f"Replayed: {len(replay(context, options.sequences or None))}.")


def _settings() -> "Settings":
    one_thread_for_each_library()
    from roadtriage_cli.settings import load_settings

    return load_settings()
