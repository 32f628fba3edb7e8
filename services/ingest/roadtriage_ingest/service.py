"""The ingest service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service


def build(context: Context) -> Service:
    return Service()
