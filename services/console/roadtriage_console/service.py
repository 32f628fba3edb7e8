"""The console service."""

from functools import partial

from roadtriage_console import configuration, ogc, pages, planning, rpc
from roadtriage_console.access import accounts, keys, oidc, sessions
from roadtriage_console.condition import programme, segments
from roadtriage_console.oversight import districts, downloads, history, place_history, totals, waiting
from roadtriage_console.privacy import expiry, holds, retention
from roadtriage_console.reading import changes, clusters, defects, map_feed, photos, reports, search
from roadtriage_console.review import boxes, decisions, queue
from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service

ROUTERS = [
    *(module.router for module in (sessions, oidc, accounts, keys)),
    *(module.router for module in (configuration, map_feed, clusters, defects, reports, photos, changes, search)),
    *(module.router for module in (queue, decisions, boxes)),
    *(module.router for module in (history, totals, waiting, districts, place_history, downloads)),
    *planning.routers,
    *(module.router for module in (retention, holds)),
    *(module.router for module in (segments, programme)),
    ogc.router,
    pages.router,
]


def build(context: Context) -> Service:
    expiring = Loop("retention", lambda _: expiry.apply(context), expiry.PERIOD_S)
    return Service(routers=ROUTERS, rpcs=[partial(rpc.add, context)], loops=[expiring])
