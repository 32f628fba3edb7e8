"""The notify service."""

from dataclasses import replace
from functools import partial

from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service
from roadtriage_notify import open311, webhooks
from roadtriage_notify.mail import routes as mail_routes
from roadtriage_notify.mail import sending, subscriptions
from roadtriage_notify.reporters import routes, rpc
from roadtriage_notify.reporters.announcing import Announce

FORGET_S = 600.0


def build_answers(context: Context) -> Service:
    """The calls by which senders follow their reports. They only read, and share their paths with ingest's."""
    return Service(routers=[routes.router, open311.router], rpcs=[partial(rpc.add, context)])


def build(context: Context) -> Service:
    answers = build_answers(context)
    loops = [
        Loop("webhooks", webhooks.Deliveries(context).step, pause_s=0),
        Loop("erased-addresses", lambda _: _forget_erased(context), FORGET_S),
        *([Loop("mail", partial(sending.send_due, context), sending.POLL_S)] if context.settings.mail_from else []),
    ]
    routers = [*answers.routers, webhooks.router, mail_routes.router]
    return replace(answers, stages=[Announce(context)], routers=routers, loops=loops)


def _forget_erased(context: Context) -> None:
    with context.database.write() as connection:
        subscriptions.forget_erased(connection)
