"""Keeps the open defects clustered and ranked."""

from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1 import planning_pb2 as planning
from roadtriage.v1.events_pb2 import DefectMerged, DefectSplit
from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage_contracts.policy import current_policy
from roadtriage_contracts.surveys import IS_SURVEY_CRACK
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in, lock, upsert
from roadtriage_prioritise import areas, holds
from roadtriage_prioritise.inputs import RankingInputs, set_policy
from roadtriage_prioritise.ranking import rank_area
from roadtriage_prioritise.settings import PrioritiseSettings
from roadtriage_prioritise.tables import members

MAX_WAIT_S = 20.0  # For an area to be ranked in a rush, after which the stage no longer debounces.
_CELLS = sql.select(members.c.defect_id, members.c.cell)
_STATES = sql.select(defects.c.id, defects.c.state, defects.c.lat, defects.c.lon)
_BUT_SURVEY_CRACKS = _STATES.where(~IS_SURVEY_CRACK)


class Prioritise:
    name = "prioritise"
    batch_size = 10_000
    debounce = True

    def __init__(self, context: Context) -> None:
        self._settings, self.inputs = PrioritiseSettings.of(context.settings), RankingInputs(context)
        self._context = context
        # k-means has no width limit, so it needs all defects at once.
        self._areas = partial(areas.Areas, undivided=self._settings.clustering == "kmeans")

    def examine(self, message: Any) -> Any:
        if isinstance(message, planning.LayerChanged):
            with self._context.database.read_autocommit() as connection:
                self.inputs.lost_layers(connection)  # Loading is slow, so it is done before the transaction.
        return message

    def record(self, connection: Connection, findings: list[Any]) -> list[Message]:
        lock(connection, self.name)
        messages: list[Message] = []
        defect_ids: set[str] = set()
        for message in findings:
            if isinstance(message, planning.OrderChanged):
                ended, inside = holds.end_cluster(connection, message.cluster_id)
                messages += ended
                defect_ids |= inside | holds.follow(connection, message)
            elif isinstance(message, planning.PolicySet):
                if message.policy.rank_survey_cracks != self._ranks_survey_cracks(connection):
                    defect_ids.update(connection.scalars(sql.select(defects.c.id).where(IS_SURVEY_CRACK)))
                messages.append(set_policy(connection, message))
            elif not isinstance(message, RankingDue | planning.LayerChanged):
                defect_ids.update(_defects_named(message))
        self._update_members(connection, defect_ids | holds.release_decided(connection))
        return messages + self._rank_some(connection)

    def _ranks_survey_cracks(self, connection: Connection) -> bool:
        return current_policy(connection, self._context.settings).rank_survey_cracks

    def _update_members(self, connection: Connection, ids: set[str]) -> None:
        """Each defect's state is read afresh, so its events may come in any order."""
        if not ids:
            return
        stored = execute_where_in(connection, _CELLS, members.c.defect_id, ids)
        before = {row.defect_id: row.cell for row in stored}
        ranked = _STATES if self._ranks_survey_cracks(connection) else _BUT_SURVEY_CRACKS
        free = execute_where_in(connection, ranked, defects.c.id, ids - holds.held_ids(connection))
        waiting = {row.id: (row.lat, row.lon) for row in free if row.state == State.OPEN}
        after = dict(zip(waiting, areas.cells(np.array([*waiting.values()]).reshape(-1, 2)).tolist(), strict=True))
        self._areas(connection).mark_stale({*before.values(), *after.values()})
        execute_where_in(connection, members.delete(), members.c.defect_id, before.keys() - after.keys())
        placed = [{"defect_id": name, "cell": cell} for name, cell in after.items() if cell != before.get(name)]
        upsert(connection, members, placed)

    def _rank_some(self, connection: Connection) -> list[Message]:
        """Ranks about one full area, since on SQLite a citizen's report waits for this transaction."""
        cut = self._areas(connection)
        if self.inputs.has_changed(connection):
            self.inputs.adopt(connection)
            cut.mark_all_stale()
        scorer, ranked = self.inputs.scorer(connection), 0
        messages: list[Message] = []
        while ranked < areas.MAX_DEFECTS and (area := cut.take_stale()):
            count, changes = rank_area(connection, area, self._settings, scorer)
            ranked += count
            messages += changes
        waited_s = cut.longest_wait_s()
        self.debounce = waited_s is None or waited_s < MAX_WAIT_S
        return messages if waited_s is None else [*messages, RankingDue()]


def _defects_named(event: Any) -> list[str]:
    """A merge or a split can hand the other defect to a crew, or take it back, without changing it."""
    if isinstance(event, DefectMerged):
        return [event.defect.id, event.into_id]
    return [event.defect.id, event.from_id] if isinstance(event, DefectSplit) else [event.defect.id]
