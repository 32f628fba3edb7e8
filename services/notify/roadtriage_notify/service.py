"""The notify service."""

from dataclasses import replace
from functools import partial

from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service
from roadtriage_notify import open311, webhooks
from roadtriage_notify.reporters import routes, rpc
from roadtriage_notify.reporters.announcing import Announce


def build_answers(context: Context) -> Service:
    """The calls by which senders follow their reports. They only read, and share their paths with ingest's."""
    return Service(routers=[routes.router, open311.router], rpcs=[partial(rpc.add, context)])


def build(context: Context) -> Service:
    answers, delivering = build_answers(context), Loop("webhooks", webhooks.Deliveries(context).step, pause_s=0)
    return replace(answers, stages=[Announce()], routers=[*answers.routers, webhooks.router], loops=[delivering])
