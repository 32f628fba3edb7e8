"""Gives every defect its street and district again when the city's files change."""

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.events_pb2 import DefectChanged
from roadtriage.v1.pipeline_pb2 import AddressesDue, AddressesUpdated
from roadtriage.v1.planning_pb2 import LayerChanged
from roadtriage_contracts.city import city_map
from roadtriage_contracts.defect import defect_message
from roadtriage_contracts.layers import LayerKind
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import lock, upsert
from roadtriage_dedupe.regroup import LOCK
from roadtriage_dedupe.tables import defects

DEFECTS_PER_STEP = 2000


class Address:
    name = "address"
    batch_size = 1

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: LayerChanged | AddressesDue) -> str | None:
        """Gives the id after which to go on, if there is anything to do."""
        if isinstance(message, AddressesDue):
            return message.after_defect_id
        if message.kind not in (LayerKind.STREETS, LayerKind.DISTRICTS):
            return None
        city_map(self._context).addresses(np.zeros((1, 2)))  # Loading is slow, so it is done before the transaction.
        return ""

    def record(self, connection: Connection, findings: list[str | None]) -> list[Message]:
        lock(connection, LOCK)
        return [message for after in findings if after is not None for message in self._step(connection, after)]

    def _step(self, connection: Connection, after: str) -> list[Message]:
        page = sql.select(defects).where(defects.c.id > after).order_by(defects.c.id).limit(DEFECTS_PER_STEP)
        rows = [row._asdict() for row in connection.execute(page)]
        addresses = city_map(self._context, connection).addresses(np.array([(it["lat"], it["lon"]) for it in rows]))
        changed = [row | new for row, new in zip(rows, addresses, strict=True) if row | new != row]
        upsert(connection, defects, changed)
        messages: list[Message] = [
            DefectChanged(defect=defect_message(it)) for it in changed if it["state"] == State.OPEN
        ]
        more = len(rows) == DEFECTS_PER_STEP
        return [*messages, AddressesDue(after_defect_id=rows[-1]["id"]) if more else AddressesUpdated()]
