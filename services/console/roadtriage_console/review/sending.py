"""Sends an operator's decision to dedupe, which keeps it."""

import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import Depends, Response
from pydantic import BaseModel, Field

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_console.reading.defects import survivor
from roadtriage_contracts.staleness import unchanged_since
from roadtriage_contracts.versions import version_of
from roadtriage_core.damage import State
from roadtriage_core.database import Record
from roadtriage_core.web import ContextDep, Operator, Problem, send


class Decided(BaseModel):
    id: str = Field(description="By which it can be undone.")
    applied: bool = Field(description="False, with status 202, while it is kept and waits its turn.")
    versions: dict[str, int] = Field({}, description="Of the defects or the report that it named, once it is applied.")


QUEUED: dict[int | str, dict[str, Any]] = {202: {"model": Decided, "description": "Kept, and queued."}}


class DecisionSender:
    def __init__(self, context: ContextDep, caller: Operator, response: Response) -> None:
        self.context, self._caller, self._response = context, caller, response

    def defect(self, defect_id: str, version: int | None, field: str = "defect_id") -> Record:
        """A stale view is refused first, since any other refusal may follow from the change that it missed."""
        with self.context.database.read() as connection:
            unchanged_since({defect_id: version})(connection)
            row = survivor(connection, defect_id, field)
        if row.state == State.WITHDRAWN:
            raise Problem(409, f"No report shows {row.id} any more.", field)
        return row

    def decide(self, versions: Mapping[str, int | None], **decision: Any) -> Decided:
        message = DecisionMade(id=uuid.uuid4().hex, actor=self._caller.name, at=datetime.now(UTC), **decision)
        applied = send(self.context, message, unchanged_since(versions))
        self._response.status_code = 200 if applied else 202
        with self.context.database.read() as connection:
            now = {name: connection.scalar(sql.select(version_of(sql.literal(name)))) or 0 for name in versions}
        return Decided(id=message.id, applied=applied, versions=now if applied else {})


Sender = Annotated[DecisionSender, Depends()]
