"""Keeps the open defects clustered and ranked."""

from bisect import bisect_right
from functools import cache, partial
from typing import Any

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import among, insert, lock, upsert
from roadtriage_core.tables.dedupe import defects
from roadtriage_core.tables.prioritise import members, stale_areas
from roadtriage_prioritise import areas
from roadtriage_prioritise.areas import Area
from roadtriage_prioritise.ranking import rank_area

AREAS_PER_TRANSACTION = 2  # On SQLite, a citizen's report waits for as long as this transaction takes.

_inside = (members.c.cell >= sql.bindparam("low"), members.c.cell < sql.bindparam("high"))
ONE_TOO_MANY = sql.select(members.c.cell).where(*_inside).limit(1).offset(areas.MAX_DEFECTS)


class Prioritise:
    name = "prioritise"
    batch_size = 10_000

    def __init__(self, context: Context) -> None:
        self._settings = context.settings

    def examine(self, message: Any) -> str | None:
        """Only the defect's id counts. Its state is read afresh, so events may come in any order."""
        return None if isinstance(message, RankingDue) else str(message.defect.id)

    def record(self, connection: Connection, findings: list[str | None]) -> list[Message]:
        lock(connection, self.name)
        self._update_members(connection, {defect_id for defect_id in findings if defect_id})
        messages: list[Message] = []
        largest_first = sql.select(stale_areas).order_by(stale_areas.c.low, stale_areas.c.high.desc()).limit(1)
        for _ in range(AREAS_PER_TRANSACTION):
            if (stale := connection.execute(largest_first).first()) is None:
                return messages
            # Defects may have closed since, and left it part of a larger area.
            area = areas.area_of(stale.low, partial(self._crowded, connection), Area(*stale).depth)
            messages += rank_area(connection, area, self._settings)
            connection.execute(
                stale_areas.delete().where(stale_areas.c.low >= area.low, stale_areas.c.high <= area.high)
            )
        return [*messages, RankingDue()] if connection.execute(largest_first).first() else messages

    def _update_members(self, connection: Connection, ids: set[str]) -> None:
        before = {row.defect_id: row.cell for row in among(connection, sql.select(members), members.c.defect_id, ids)}
        current = among(connection, sql.select(defects), defects.c.id, ids)
        waiting = [row for row in current if row.state == State.OPEN]
        lat_lon = np.array([(row.lat, row.lon) for row in waiting]).reshape(-1, 2)
        after = dict(zip((row.id for row in waiting), areas.cells(lat_lon).tolist(), strict=True))
        # The areas as they are cut before the change, since their clusters are the ones to replace.
        stale = areas.covering({*before.values(), *after.values()}, cache(partial(self._crowded, connection)))
        upsert(connection, stale_areas, [area._asdict() for area in stale])
        area_by_cell = partial(_containing, stale)
        stay = {
            name for name in before.keys() & after.keys() if area_by_cell(before[name]) == area_by_cell(after[name])
        }
        among(connection, members.delete(), members.c.defect_id, before.keys() - stay)
        insert(connection, members, [{"defect_id": name, "cell": after[name]} for name in after.keys() - stay])
        moved = [name for name in stay if before[name] != after[name]]
        upsert(connection, members, [{"defect_id": name, "cell": after[name]} for name in moved])

    def _crowded(self, connection: Connection, area: Area) -> bool:
        if self._settings.clustering == "kmeans":  # It has no width limit, so it needs all defects at once.
            return False
        return connection.execute(ONE_TOO_MANY, area._asdict()).first() is not None


def _containing(ordered: list[Area], cell: int) -> int:
    return bisect_right(ordered, cell, key=lambda area: area.low)
