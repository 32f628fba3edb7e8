"""`roadtriage serve` and `roadtriage key`."""

import argparse
from pathlib import Path
from typing import Any

from roadtriage_cli.threads import one_thread_for_each_library


def add_commands(subparsers: Any) -> None:
    serve = subparsers.add_parser("serve", help="run the console, the citizen's form and the APIs")
    serve.add_argument("--port", type=int, metavar="N", help="default: 8080; gRPC takes the next one")
    serve.add_argument("--open", action="store_true", help="open the console in a browser, signed in")
    serve.set_defaults(command=_serve)

    key = subparsers.add_parser("key", help="print a new API key, which also signs in to the console")
    key.add_argument("name", nargs="?", default="operator", metavar="NAME", help="who the history names for it")
    scopes = ["submit", "read", "operate", "admin", "originals", "crew"]
    key.add_argument("--scope", action="append", choices=scopes, help="what it may do; repeatable (default: admin)")
    key.set_defaults(command=_key)

    for parser in (serve, key):
        parser.add_argument("--data-dir", type=Path, metavar="DIR", help="the archive (default: roadtriage-data)")


def _serve(options: argparse.Namespace) -> None:
    one_thread_for_each_library()
    from roadtriage_cli.serving import serve
    from roadtriage_cli.settings import load_settings

    serve(load_settings(port=options.port, data_dir=options.data_dir), open_browser=options.open)


def _key(options: argparse.Namespace) -> None:
    from roadtriage_cli.serving import print_new_key
    from roadtriage_cli.settings import load_settings

    print_new_key(load_settings(data_dir=options.data_dir), options.name, options.scope or ["admin"])
