"""One photo as matching sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from roadtriage_core.arrays import Bools, Pixels


class Cache(Protocol):
    def get(self, name: str, compute: Callable[[], bytes]) -> bytes: ...


@dataclass(frozen=True)
class View:
    key: str
    rgb: Callable[[], Pixels]
    road: Callable[[], Bools | None]
    cache: Cache
