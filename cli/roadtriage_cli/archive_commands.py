"""`roadtriage reprocess`."""

import argparse
from contextlib import closing
from datetime import date, datetime, time
from typing import Any


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser("reprocess", help="queue stored photos for the newest models")
    parser.add_argument("--since", type=date.fromisoformat, metavar="DATE", help="only those received from this day on")
    parser.add_argument("--data-dir", metavar="DIR", help="the data folder of `roadtriage serve`")
    parser.set_defaults(command=_reprocess)


def _reprocess(options: argparse.Namespace) -> None:
    from roadtriage_cli.reprocess import reprocess
    from roadtriage_cli.settings import load_settings
    from roadtriage_core.context import open_existing

    settings = load_settings(data_dir=options.data_dir)
    with closing(open_existing(settings)) as context:
        since = options.since and datetime.combine(options.since, time(), context.timezone())
        print(f"Queued {reprocess(context, since):,} photos. The services take them up behind new reports.")
