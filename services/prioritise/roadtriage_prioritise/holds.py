"""Follows which defects are with a crew, and so are not ranked."""

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.events_pb2 import RankingChanged
from roadtriage.v1.planning_pb2 import OrderChanged
from roadtriage_contracts.views.dedupe import decisions, defects
from roadtriage_core.database import execute_where_in, upsert
from roadtriage_prioritise.tables import clusters, holds, members, order_revisions

_SURVIVORS = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id))
_HELD = _SURVIVORS.where(defects.c.id == holds.c.defect_id)
_DECIDED = sql.exists().where(decisions.c.id == holds.c.decision_id)
_ENDED = holds.delete().where(_DECIDED).returning(holds.c.defect_id)


def held_ids(connection: Connection) -> set[str]:
    """After a merge, the survivor is held."""
    return set(connection.scalars(_HELD))


def release_decided(connection: Connection) -> set[str]:
    """Lets go of the defects whose closing dedupe has recorded. Until then they look open, and would be sent again."""
    return _current(connection, set(connection.scalars(_ENDED)))


def follow(connection: Connection, order: OrderChanged) -> set[str]:
    """Gives the defects that may have to leave the ranking, or return to it."""
    ours = {"work_order_id": order.work_order_id}
    known = sql.select(order_revisions.c.revision).where(order_revisions.c.work_order_id == order.work_order_id)
    touched = set(order.defect_ids)
    if order.revision > (connection.scalar(known) or 0):
        upsert(connection, order_revisions, [ours | {"revision": order.revision}])
        before = holds.delete().where(holds.c.work_order_id == order.work_order_id)
        touched.update(connection.scalars(before.returning(holds.c.defect_id)))
        rows = [ours | {"defect_id": it.defect_id, "decision_id": it.decision_id or None} for it in order.holds]
        upsert(connection, holds, rows)
    return _current(connection, touched)


def end_cluster(connection: Connection, cluster_id: str) -> tuple[list[RankingChanged], set[str]]:
    """A cluster that has become a work order passes its id to no other. Gives the event, and its members."""
    unplaced = members.update().where(members.c.cluster_id == cluster_id).values(cluster_id=None)
    ids = set(connection.scalars(unplaced.returning(members.c.defect_id)))
    ended = connection.execute(clusters.delete().where(clusters.c.id == cluster_id)).rowcount
    return [RankingChanged(removed_ids=[cluster_id])] if ended else [], ids


def _current(connection: Connection, defect_ids: set[str]) -> set[str]:
    return {name for (name,) in execute_where_in(connection, _SURVIVORS, defects.c.id, defect_ids)}
