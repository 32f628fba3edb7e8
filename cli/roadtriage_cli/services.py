"""The services by name. A process imports only those that it runs."""

from collections.abc import Collection
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roadtriage_core.context import Context
    from roadtriage_core.service import Service

# In the order of the pipeline.
NAMES = ("ingest", "segment", "detect", "dedupe", "streets", "prioritise", "dispatch", "notify", "console")
# These have little to do and answer on the console's paths, so they share its process unless told otherwise.
BESIDE_CONSOLE = ("streets", "dispatch", "notify")


def with_companions(names: Collection[str]) -> list[str]:
    return [name for name in NAMES if name in names or ("console" in names and name in BESIDE_CONSOLE)]


def build(context: "Context", names: Collection[str] = NAMES) -> list["Service"]:
    built = [import_module(f"roadtriage_{name}.service").build(context) for name in names]
    if "ingest" in names and "notify" not in names:
        built.append(import_module("roadtriage_notify.service").build_answers(context))
    return built
