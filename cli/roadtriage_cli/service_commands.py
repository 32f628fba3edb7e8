"""Commands."""

from typing import Any


def add_commands(subparsers: Any) -> None:
    pass
