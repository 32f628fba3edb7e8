"""The streets service."""

from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service
from roadtriage_streets import layer_routes, map_routes
from roadtriage_streets.condition.surveys import NoteChanges, score_stale
from roadtriage_streets.layers import SetLayers

WARM_UP_S, SCORING_S = 2.0, 1.0


def build(context: Context) -> Service:
    warming = Loop("street-indexes", lambda _: map_routes.warm_up(context), WARM_UP_S)
    scoring = Loop("street-condition", lambda _: score_stale(context), SCORING_S)
    return Service(
        stages=[SetLayers(), NoteChanges()], routers=[layer_routes.router, map_routes.router], loops=[warming, scoring]
    )
