"""Stores defects, and tells subscribers how they differ from before."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1 import events_pb2 as public
from roadtriage_core import geo
from roadtriage_core.damage import State
from roadtriage_core.database import among, upsert
from roadtriage_core.messages import defect_message
from roadtriage_core.tables.dedupe import defects as table
from roadtriage_dedupe.grouping import Defect

MAX_REPORT_IDS = 100
ENDED = (State.MERGED, State.WITHDRAWN)
Columns = dict[str, Any]


def store_defects(connection: Connection, defects: list[Defect], defect_before: dict[int, str]) -> list[Message]:
    """`defect_before` gives the defect that each of the affected sightings belonged to."""
    rows = {defect.id: _columns(defect) for defect in defects}
    stored = among(connection, table, table.c.id, {*rows, *defect_before.values()})
    before = {row.id: dict(row._mapping) for row in stored}
    heirs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    messages: list[Message] = []
    for defect in defects:
        origins = [defect_before[sighting.id] for sighting in defect.sightings if sighting.id in defect_before]
        for origin in origins:
            heirs[origin][defect.id] += 1
        split_from = next((origin for origin in origins if origin in rows and origin != defect.id), None)
        added = [s.report_id for s in defect.sightings if defect_before.get(s.id) != defect.id]
        messages += _differences(before.get(defect.id), rows[defect.id], split_from, added)
    for ended in sorted(set(defect_before.values()) - rows.keys()):
        heir = heirs[ended].most_common(1)[0][0] if heirs[ended] else None
        rows[ended] = before[ended] | {"state": State.MERGED if heir else State.WITHDRAWN, "merged_into": heir}
        if heir:
            connection.execute(table.update().where(table.c.merged_into == ended).values(merged_into=heir))
            messages.append(public.DefectMerged(defect=defect_message(rows[ended]), into_id=heir))
        else:
            messages.append(public.DefectClosed(defect=defect_message(rows[ended])))
    upsert(connection, table, [row for name, row in rows.items() if row != before.get(name)])
    return messages


def _differences(old: Columns | None, new: Columns, split_from: str | None, added: list[str]) -> Iterator[Message]:
    if old == new and not added:
        return
    defect = defect_message(new)
    if old is None or old["state"] in ENDED:
        if new["recurrence_of"]:
            yield public.DefectRecurred(defect=defect)
        elif split_from:
            yield public.DefectSplit(defect=defect, from_id=split_from)
        else:
            yield public.DefectOpened(defect=defect)
        old = new | {"state": State.OPEN}
    elif added:
        yield public.DefectSighted(defect=defect, report_ids=list(dict.fromkeys(added))[-MAX_REPORT_IDS:])
    elif old["state"] == new["state"]:
        yield public.DefectChanged(defect=defect)
    if old["state"] == new["state"]:
        return
    if new["state"] == State.OPEN:
        yield public.DefectOpened(defect=defect)
    elif new["state"] == State.REPAIRED:
        yield public.DefectRepaired(defect=defect, repaired_at=new["closed_at"])
    else:
        yield public.DefectClosed(defect=defect)


def _columns(defect: Defect) -> Columns:
    times = [sighting.seen_at for sighting in defect.sightings]
    return {name: value for name, value in vars(defect).items() if name != "sightings"} | {
        "cube": geo.cube(defect.lat, defect.lon),
        "report_count": len({sighting.report for sighting in defect.sightings}),
        "first_reported_at": min(times),
        "last_seen_at": max(times),
        "merged_into": None,
    }
