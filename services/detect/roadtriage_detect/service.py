"""The detect service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_detect.stage import Detect


def build(context: Context) -> Service:
    return Service(stages=[Detect(context)])
