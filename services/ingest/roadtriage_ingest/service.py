"""The ingest service."""

from functools import partial

from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service
from roadtriage_ingest import open311, rpc, web
from roadtriage_ingest.geocoding import Geocode
from roadtriage_ingest.imports import polling
from roadtriage_ingest.privacy import erasure, markers, people
from roadtriage_ingest.privacy.retention import Retention
from roadtriage_ingest.surveys import loop as survey_loop
from roadtriage_ingest.surveys import routes as survey_routes


def build(context: Context) -> Service:
    return Service(
        stages=[Geocode(context), Retention()],
        routers=[web.router, people.router, open311.router, survey_routes.router],
        rpcs=[partial(rpc.add, context)],
        loops=[
            Loop("erasures", lambda _: erasure.sweep(context), erasure.SWEEP_S),
            Loop("erased-ids", lambda _: markers.catch_up(context), markers.CATCH_UP_S),
            Loop("surveys", partial(survey_loop.step, context), survey_loop.POLL_S),
            *polling.loops(context),
        ],
    )
