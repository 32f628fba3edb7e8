"""The dedupe service."""

from roadtriage_core.context import Context
from roadtriage_core.service import Service
from roadtriage_dedupe.archive import PictureArchive
from roadtriage_dedupe.decide import Decide
from roadtriage_dedupe.match import Match
from roadtriage_dedupe.register import Register


def build(context: Context) -> Service:
    archive = PictureArchive(context)
    return Service(stages=[Register(context), Match(context, archive), Decide()], loops=[archive.keep_saved])
