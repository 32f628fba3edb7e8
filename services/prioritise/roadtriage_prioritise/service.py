"""The prioritise service."""

from functools import partial

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_prioritise.stage import Prioritise
from roadtriage_prioritise.watch import watch


def build(context: Context) -> Service:
    stage = Prioritise(context)
    return Service(stages=[stage], loops=[partial(watch, context, stage.basis)])
