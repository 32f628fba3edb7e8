"""The console service."""

from roadtriage_console.access import accounts, keys, sessions
from roadtriage_core.context import Context
from roadtriage_core.service import Service


def build(context: Context) -> Service:
    return Service(routers=[module.router for module in (sessions, accounts, keys)])
