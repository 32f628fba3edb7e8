"""What every HTTP route shares: who is calling, errors, limits and the application around them."""

from roadtriage_core.web.actions import deliver, note, send
from roadtriage_core.web.app import build_app
from roadtriage_core.web.callers import Admin, ContextDep, MaybeCaller, Operator, Reader, Submitter
from roadtriage_core.web.credentials import Caller, Scope, authenticate
from roadtriage_core.web.limits import max_body
from roadtriage_core.web.problems import Problem, refusal
from roadtriage_core.web.throttling import forget_attempt, throttle

__all__ = [
    "Admin",
    "Caller",
    "ContextDep",
    "MaybeCaller",
    "Operator",
    "Problem",
    "Reader",
    "Scope",
    "Submitter",
    "authenticate",
    "build_app",
    "deliver",
    "forget_attempt",
    "max_body",
    "note",
    "refusal",
    "send",
    "throttle",
]
