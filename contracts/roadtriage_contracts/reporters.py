"""Who may follow a report."""

import hashlib

from pydantic import BaseModel

from roadtriage_core.database import Record
from roadtriage_core.text import Line
from roadtriage_core.web import Caller, Problem, Scope


class Token(BaseModel):
    token: Line


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def may_see(caller: Caller, report: Record) -> bool:
    return Scope.READ in caller.scopes or report.sender == caller.name


def seen_by(caller: Caller, report: Record | None) -> Record:
    """Another sender's report gets the same answer as one that does not exist."""
    if report and may_see(caller, report):
        return report
    raise Problem(404, "There is no such report.")


def linked(report: Record | None) -> Record:
    """The report that a private link was looked up for."""
    if report:
        return report
    raise Problem(404, "No report has this link. Check that all of it was copied.", "token")
