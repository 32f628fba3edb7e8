"""The prioritise service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_prioritise.stage import Prioritise


def build(context: Context) -> Service:
    return Service(stages=[Prioritise(context)])
