"""Asks a stage for something, and waits for it."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage_core.context import Context
from roadtriage_core.web import Problem, send
from roadtriage_core.web.problems import ProblemBody

STILL_QUEUED = "The request is kept, and will be carried out as soon as the server has caught up."
QUEUED: dict[int | str, dict[str, Any]] = {202: {"model": ProblemBody, "description": "Kept, and still queued."}}


def ask(context: Context, message: Message, check: Callable[[Connection], None] = lambda _: None) -> None:
    """Returns once it has been handled, or else ends the request with 202."""
    if not send(context, message, check):
        raise Problem(202, STILL_QUEUED)
