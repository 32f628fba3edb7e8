"""The segment service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_segment.stage import Segment


def build(context: Context) -> Service:
    return Service(stages=[Segment(context)])
