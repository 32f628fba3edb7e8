"""Makes a resident's "this is the one" a decision, once their report has a sighting to tie it to."""

from collections import defaultdict
from datetime import UTC

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_contracts.history import RESIDENT
from roadtriage_contracts.views.dedupe import JOINED
from roadtriage_contracts.views.ingest import reports
from roadtriage_core import geo
from roadtriage_core.damage import Damage, State
from roadtriage_core.database import Record, execute_where_in, insert
from roadtriage_core.ids import short_id
from roadtriage_dedupe.records import Sighting
from roadtriage_dedupe.tables import decision_sightings, decisions, defects, sightings

MAX_APART_M = 200  # The form offers the defects within 150 m.

_RECOGNISING = sql.select(*reports.c["number", "id", "same_as", "received_at"]).where(reports.c.same_as.is_not(None))


def join_recognised(connection: Connection, fresh: list[Sighting]) -> list[DecisionMade]:
    """Each is made once, so that it stays undone if an operator undoes it."""
    seen: defaultdict[int, list[Sighting]] = defaultdict(list)
    for sighting in fresh:
        seen[sighting.report].append(sighting)
    rows = execute_where_in(connection, _RECOGNISING, reports.c.number, seen)
    return [made for report in rows if (made := _join(connection, report, seen[report.number]))]


def _join(connection: Connection, report: Record, own: list[Sighting]) -> DecisionMade | None:
    decision_id = short_id("j", report.id, report.same_as)
    current = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id)).where(defects.c.id == report.same_as)
    defect = connection.execute(
        sql.select(defects).where(defects.c.id == current.correlate(None).scalar_subquery())
    ).first()
    if (
        defect is None
        or defect.state != State.OPEN
        or connection.scalar(sql.select(decisions.c.id).where(decisions.c.id == decision_id))
    ):
        return None
    family = Damage(defect.damage_class).family
    best = max(own, key=lambda it: (Damage(it.damage_class).family == family, it.confidence or 0))
    if geo.distance_m(np.array([best.lat, best.lon]), np.array([defect.lat, defect.lon])) > MAX_APART_M:
        return None
    made = DecisionMade(
        id=decision_id, actor=RESIDENT, at=report.received_at, join={"defect_id": defect.id, "report_id": report.id}
    )
    first = sql.select(sql.func.min(sightings.c.id)).where(sightings.c.defect_id == defect.id)
    sides = {connection.scalar(first): 0, best.id: JOINED}
    insert(connection, decisions, [{"id": made.id, "at": made.at.ToDatetime(UTC), "body": made.SerializeToString()}])
    insert(
        connection,
        decision_sightings,
        [{"decision": made.id, "sighting": it, "side": side} for it, side in sides.items()],
    )
    return made
