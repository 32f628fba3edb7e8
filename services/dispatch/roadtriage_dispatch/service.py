"""The dispatch service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_dispatch import order_routes, printouts
from roadtriage_dispatch.queued_requests import QueuedRequests


def build(context: Context) -> Service:
    return Service(stages=[QueuedRequests()], routers=[order_routes.router, printouts.router])
