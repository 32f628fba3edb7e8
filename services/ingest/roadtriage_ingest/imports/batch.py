"""Decides what becomes of each draft of one transaction: a new report, a change to a known one, or nothing."""

from collections.abc import Sequence
from itertools import count
from operator import itemgetter

from google.protobuf.message import Message
from sqlalchemy import Connection, Table

from roadtriage_core.damage import State
from roadtriage_core.database import insert, upsert
from roadtriage_core.text import MAX_LINE_CHARS, storable
from roadtriage_ingest.drafts import Change, Columns, Draft, Receipt
from roadtriage_ingest.imports.changes import kind_of, updated
from roadtriage_ingest.imports.finding import NAMES, Known, table_of
from roadtriage_ingest.imports.ledger import Ledger
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.submission import Request
from roadtriage_ingest.tables import reporters, requests

ID_TAKEN = (
    "Another request, far from this one, has the same id, so this one is kept as {id}. "
    "If its table comes from another system, give that a source name of its own."
)
_words_of = itemgetter("address", "description", "details")
_BLANK = dict.fromkeys(NAMES) | {"placed": False, "withdrawn": False, "revision": 0}


class Batch:
    def __init__(self, connection: Connection, drafts: Sequence[Draft], origin: Origin, first_number: int) -> None:
        self._origin, self._numbers = origin, count(first_number)
        self._known, self._ledger = Known(origin), Ledger(origin)
        self._attached: list[tuple[Table, Columns]] = []
        self._requests: dict[int, Columns] = {}
        self._words: dict[int, Columns] = {}
        self.look_up(connection, drafts)

    def look_up(self, connection: Connection, drafts: Sequence[Draft]) -> None:
        """It comes before these drafts are added."""
        self._known.look_up(connection, drafts)

    def add(self, draft: Draft) -> Receipt:
        source, request, row = draft.submission.source, draft.submission.request, self._known.find(draft)
        if draft.submission.other_service and (row is None or row["withdrawn"]):
            return Receipt(source, draft.row["id"], change=Change.SET_ASIDE, remark=draft.submission.other_service)
        new, remark = draft.row | self._state(draft, row) | {"withdrawn": False}, None
        if row is None:
            row = _BLANK | new | {"id": self._known.free_id(draft), "received_at": self._ledger.now}
            row |= {"number": next(self._numbers), "outside_id": request and new["id"]}
            remark = ID_TAKEN.format(id=row["id"]) if request and self._known.is_taken(draft) else None
            self._known.add(row)
            self._ledger.add(row)
            self._attached += [(table, columns | {"report": row["number"]}) for table, columns in draft.attached]
            change = Change.NEW
        elif request and request.updated_at and row["updated_at"] and request.updated_at < row["updated_at"]:
            request, change = None, Change.NONE  # An older row says nothing new.
        else:
            changes = updated(row, new) if request or row["withdrawn"] else {}
            change = kind_of(row, changes)
            self._ledger.change(row, changes)
        self._origin.listed[row["number"]] = table_of(draft)
        if request:
            self._keep(row, draft.row["id"], request)
        return Receipt(source, row["id"], change=change, remark=remark)

    def write(self, connection: Connection) -> list[Message]:
        messages = self._ledger.write(connection)
        for table, columns in self._attached:
            insert(connection, table, [columns])
        upsert(connection, requests, list(self._requests.values()))
        upsert(connection, reporters, list(self._words.values()))
        return messages

    def _state(self, draft: Draft, old: Columns | None) -> Columns:
        """A closing without a date counts from when we first heard of it."""
        request = draft.submission.request
        if request is None:
            return {"request_state": None, "closed": False, "closed_at": None}
        outcome = State.NOT_OURS.value if draft.submission.other_service else request.outcome
        heard_at = (old["closed_at"] if old else None) or self._ledger.now
        closed_at = request.closed_at or heard_at if outcome and self._origin.closed_rows_count else None
        return {"request_state": outcome or State.OPEN.value, "closed": bool(outcome), "closed_at": closed_at}

    def _keep(self, row: Columns, outside_id: str, request: Request) -> None:
        """Its source and id, and its other columns, which an erasure has removed for good."""
        number, known_by = row["number"], (self._origin.source, outside_id, request.updated_at)
        if known_by != (row["request_source"], row["outside_id"], row["updated_at"]):
            row["request_source"], row["outside_id"], row["updated_at"] = known_by
            self._requests[number] = dict(
                zip(("report", "source", "outside_id", "updated_at"), (number, *known_by), strict=True)
            )
        if (request.address, request.description, request.details or None) == _words_of(row):
            return
        said = {
            "address": request.address and storable(request.address[:MAX_LINE_CHARS]),
            "description": request.description and storable(request.description),
            "details": {storable(heading): storable(cell) for heading, cell in request.details.items()} or None,
        }
        said = {name: value or row[name] for name, value in said.items()}
        if self._origin.number and not row["erased_at"] and any(row[name] != value for name, value in said.items()):
            row |= said
            self._words[number] = said | {"report": number}
