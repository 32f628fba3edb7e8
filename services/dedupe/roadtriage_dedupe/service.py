"""The dedupe service."""

from roadtriage_core.context import Context
from roadtriage_core.loops import Loop
from roadtriage_core.service import Service
from roadtriage_dedupe.addressing import Address
from roadtriage_dedupe.archive import FILL_EVERY_S, PhotoArchive
from roadtriage_dedupe.decide import Decide
from roadtriage_dedupe.match import Match
from roadtriage_dedupe.register import Register


def build(context: Context) -> Service:
    archive = PhotoArchive(context)
    filling = Loop("photo-index", archive.fill, FILL_EVERY_S)
    return Service(
        stages=[Register(context), Match(context, archive), Decide(context), Address(context)], loops=[filling]
    )
