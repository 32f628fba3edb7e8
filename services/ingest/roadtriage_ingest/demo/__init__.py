"""Drawn road pictures, for a checkout that holds nobody's photos. No figure is ever measured on them."""

from roadtriage_ingest.demo.reports import NOTICE, draw_reports
from roadtriage_ingest.demo.scenes import draw_scene

__all__ = ["NOTICE", "draw_reports", "draw_scene"]
