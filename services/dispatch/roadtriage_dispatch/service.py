"""The dispatch service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_dispatch import crew_routes, crews, order_routes, printouts
from roadtriage_dispatch.crew_photos import RemoveCrewPhotos
from roadtriage_dispatch.planning import routes as planning_routes
from roadtriage_dispatch.queued_requests import QueuedRequests


def build(context: Context) -> Service:
    routers = [module.router for module in (order_routes, printouts, crew_routes, crews, planning_routes)]
    return Service(stages=[QueuedRequests(), RemoveCrewPhotos(context)], routers=routers)
