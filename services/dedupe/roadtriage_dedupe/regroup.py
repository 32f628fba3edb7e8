"""Brings the stored defects up to date, reading only the sightings that a change can affect."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage.v1.events_pb2 import DefectSighted
from roadtriage.v1.pipeline_pb2 import ReportsUpdated
from roadtriage_contracts.city import city_map
from roadtriage_core.context import Context
from roadtriage_core.damage import Damage
from roadtriage_core.database import Record, execute_where_in, upsert
from roadtriage_dedupe import tables as stored
from roadtriage_dedupe.changes import store_defects
from roadtriage_dedupe.evidence import shows, sightings_of
from roadtriage_dedupe.frames import Frames
from roadtriage_dedupe.grouping import group, lineages
from roadtriage_dedupe.joining import join_recognised
from roadtriage_dedupe.records import Decision, Defect, Link, Sighting

LOCK = "dedupe"
REPORTS_PER_EVENT = 2000

_LINEAGES = sql.select(stored.sightings.c.lineage).distinct()


def regroup(context: Context, connection: Connection, numbers: Collection[int]) -> list[Message]:
    """Call it with LOCK held, after anything about these reports has changed. Gives the events that follow."""
    if not numbers:
        return []
    frames = Frames(connection)
    numbers = frames.affected(numbers)
    fresh = sightings_of(connection, numbers, frames)
    joins = join_recognised(connection, fresh)
    before = _tied_sightings(connection, numbers, fresh)
    changed = set(numbers)
    sightings = fresh + [Sighting(*row[: len(Sighting._fields)]) for row in before if row.report not in changed]
    ids = {sighting.id for sighting in sightings}
    all_links = execute_where_in(connection, stored.links, stored.links.c.sighting, ids)
    links = [Link(*row) for row in all_links if row.other in ids]
    defect_before = {row.id: row.defect_id for row in before}
    for claim, box in _confirmed_claims(before, fresh, ids):
        defect_before.setdefault(box, defect_before[claim])
        held = execute_where_in(connection, stored.decision_sightings, stored.decision_sightings.c.sighting, [claim])
        upsert(connection, stored.decision_sightings, [row._asdict() | {"sighting": box} for row in held])
    decisions = _decisions(connection, ids)
    defects, lineage = group(sightings, links, decisions), lineages(sightings, links, decisions)

    unchanged = {tuple(row) for row in before}
    rows = [(*sighting, defect.id, lineage[sighting.id]) for defect in defects for sighting in defect.sightings]
    columns = stored.sightings.c.keys()
    upsert(connection, stored.sightings, [dict(zip(columns, row, strict=True)) for row in rows if row not in unchanged])
    execute_where_in(
        connection, stored.sightings.delete(), stored.sightings.c.id, (row.id for row in before if row.id not in ids)
    )
    changes = store_defects(connection, city_map(context, connection), defects, defect_before)
    return [*joins, *changes, *_updated(changed, defects, changes)]


def _updated(numbers: set[int], defects: list[Defect], changes: list[Any]) -> list[ReportsUpdated]:
    """One more sighting is no news for a defect's other reports, of which there may be thousands."""
    news = {getattr(it, "into_id", it.defect.id) for it in changes if not isinstance(it, DefectSighted)}
    updated = sorted(numbers.union(it.report for defect in defects if defect.id in news for it in defect.sightings))
    starts = range(0, len(updated), REPORTS_PER_EVENT)
    return [ReportsUpdated(numbers=updated[start : start + REPORTS_PER_EVENT]) for start in starts]


def _confirmed_claims(before: list[Record], fresh: list[Sighting], ids: set[int]) -> Iterator[tuple[int, int]]:
    """Each claim that a box has just replaced, with that box, which inherits its defect and its decisions."""
    gone = {row.report: row for row in before if row.confidence is None and row.id not in ids}
    for box in sorted((it for it in fresh if it.report in gone), key=lambda it: -(it.confidence or 0)):
        if box.report in gone and shows(gone[box.report], Damage(box.damage_class)):
            yield gone.pop(box.report).id, box.id


def _tied_sightings(connection: Connection, numbers: Collection[int], fresh: list[Sighting]) -> list[Record]:
    """Every stored sighting in the lineage of one that these reports had, or are now tied to."""
    table, links, decision_sightings = stored.sightings, stored.links, stored.decision_sightings
    ids = [sighting.id for sighting in fresh]
    decided = {
        row.decision for row in execute_where_in(connection, decision_sightings, decision_sightings.c.sighting, ids)
    }
    neighbours = [
        *(row.other for row in execute_where_in(connection, links, links.c.sighting, ids)),
        *(row.sighting for row in execute_where_in(connection, links, links.c.other, ids)),
        *(
            row.sighting
            for row in execute_where_in(connection, decision_sightings, decision_sightings.c.decision, decided)
        ),
    ]
    found = [
        *execute_where_in(connection, _LINEAGES, table.c.report, numbers),
        *execute_where_in(connection, _LINEAGES, table.c.id, neighbours),
        *execute_where_in(
            connection, _LINEAGES, table.c.claim, (sighting.claim for sighting in fresh if sighting.claim)
        ),
    ]
    return execute_where_in(connection, table, table.c.lineage, (row.lineage for row in found))


def _decisions(connection: Connection, ids: Collection[int]) -> list[Decision]:
    sides: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for row in execute_where_in(connection, stored.decision_sightings, stored.decision_sightings.c.sighting, ids):
        sides[row.decision][row.sighting] = row.side
    rows = execute_where_in(connection, stored.decisions, stored.decisions.c.id, sides)
    return [
        Decision(DecisionMade.FromString(row.body), sides[row.id]) for row in sorted(rows, key=lambda r: (r.at, r.id))
    ]
