"""The console service."""

from functools import partial

from roadtriage_console import configuration, ogc, pages, planning, rpc
from roadtriage_console.access import accounts, keys, sessions
from roadtriage_console.oversight import districts, downloads, history, place_history, totals, waiting
from roadtriage_console.reading import changes, clusters, defects, map_feed, reports, search
from roadtriage_console.review import boxes, decisions, queue
from roadtriage_core.context import Context
from roadtriage_core.service import Service

ROUTERS = [
    *(module.router for module in (sessions, accounts, keys)),
    *(module.router for module in (configuration, map_feed, clusters, defects, reports, changes, search)),
    *(module.router for module in (queue, decisions, boxes)),
    *(module.router for module in (history, totals, waiting, districts, place_history, downloads)),
    *planning.routers,
    ogc.router,
    pages.router,
]


def build(context: Context) -> Service:
    return Service(routers=ROUTERS, rpcs=[partial(rpc.add, context)])
