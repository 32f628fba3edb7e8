"""The services by name. A process imports only those that it runs."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roadtriage_core.context import Context
    from roadtriage_core.service import Service

NAMES = ("ingest", "segment", "detect", "dedupe", "prioritise", "console")  # In the order of the pipeline.


def build(context: "Context", names: Iterable[str] = NAMES) -> list["Service"]:
    return [import_module(f"roadtriage_{name}.service").build(context) for name in names]
