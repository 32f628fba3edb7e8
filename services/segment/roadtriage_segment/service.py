"""The segment service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_segment.reblurring import Reblur
from roadtriage_segment.stage import Segment


def build(context: Context) -> Service:
    return Service(stages=[Segment(context), Reblur(context)])
