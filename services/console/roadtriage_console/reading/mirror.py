"""Columns about every defect, kept in memory and brought up to date from the event log."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray
from sqlalchemy import Connection

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1.pipeline_pb2 import AddressesUpdated
from roadtriage_core.bus import events
from roadtriage_core.bus import tables as log
from roadtriage_core.database import execute_where_in

ID = "S18"
MAX_EVENTS = 20_000  # After more than these, reading everything again is quicker.
Rows = NDArray[np.void]

_CHANGED = sql.select(log.events.c.subject).where(
    log.events.c.sequence > sql.bindparam("cursor"),
    log.events.c.type.in_([kind.DESCRIPTOR.full_name for kind in DEFECT_EVENTS]),
)


class Mirror:
    def __init__(self, query: sql.Select[*tuple[Any, ...]], **types: str) -> None:
        """The query's first column is a defect's id, which becomes the field `id`; `types` name the others."""
        self._query, self._type = query, np.dtype([("id", ID), *types.items()])
        self._kept: WeakKeyDictionary[sql.Engine, tuple[int, Rows]] = WeakKeyDictionary()
        self._updating = threading.Lock()

    def rows(self, connection: Connection) -> Rows:
        """As this transaction sees them, in no order. Callers share the array, so none may alter it."""
        head = events.head(connection)
        with self._updating:
            cursor, rows = self._kept.get(connection.engine, (None, None))
            if cursor is None or rows is None or not _can_catch_up(connection, cursor, head):
                parts = connection.execute(self._query).partitions(10_000)
                rows = np.concatenate([self._array([]), *map(self._array, parts)])
            elif changed := set(connection.scalars(_CHANGED, {"cursor": cursor})):
                fresh = execute_where_in(connection, self._query, self._query.selected_columns[0], changed)
                rows = np.concatenate([rows[~np.isin(rows["id"], np.array([*changed], ID))], self._array(fresh)])
            self._kept[connection.engine] = head, rows
            return rows

    def _array(self, rows: Any) -> Rows:
        return np.array([tuple(row) for row in rows], self._type)


def _can_catch_up(connection: Connection, cursor: int, head: int) -> bool:
    return 0 <= head - cursor <= MAX_EVENTS and not events.since(connection, cursor, [AddressesUpdated], 1)
