"""Stores defects, and tells subscribers how they differ from before."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1 import events_pb2 as public
from roadtriage_contracts.city import CityMap
from roadtriage_contracts.defect import defect_message
from roadtriage_core import geo
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in, upsert
from roadtriage_dedupe.records import Defect
from roadtriage_dedupe.recurrences import ENDED, Columns, mark_recurrences
from roadtriage_dedupe.tables import defects as table

MAX_REPORT_IDS = 100


def store_defects(
    connection: Connection, city: CityMap, defects: list[Defect], defect_before: dict[int, str]
) -> list[Message]:
    """`defect_before` gives the defect that each of the affected sightings belonged to."""
    addresses = city.addresses(np.array([(defect.lat, defect.lon) for defect in defects]))
    rows = {defect.id: _columns(defect) | address for defect, address in zip(defects, addresses, strict=True)}
    stored = execute_where_in(connection, table, table.c.id, {*rows, *defect_before.values()})
    before = {row.id: dict(row._mapping) for row in stored}
    heirs: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for defect in defects:
        for origin in _origins(defect, defect_before):
            heirs[origin][defect.id] += 1
    ended = sorted(set(defect_before.values()) - rows.keys())
    for name in ended:
        heir = heirs[name].most_common(1)[0][0] if heirs[name] else None
        rows[name] = before[name] | {"state": State.MERGED if heir else State.WITHDRAWN, "merged_into": heir}
    neighbours = mark_recurrences(connection, rows, before)
    messages: list[Message] = []
    living = {defect.id for defect in defects}
    for defect in defects:
        split_from = next((it for it in _origins(defect, defect_before) if it in living and it != defect.id), None)
        added = [s.report_id for s in defect.sightings if defect_before.get(s.id) != defect.id]
        messages += _differences(before.get(defect.id), rows[defect.id], split_from, added)
    for name in ended:
        if heir := rows[name]["merged_into"]:
            connection.execute(table.update().where(table.c.merged_into == name).values(merged_into=heir))
            messages.append(public.DefectMerged(defect=defect_message(rows[name]), into_id=heir))
        else:
            messages.append(public.DefectClosed(defect=defect_message(rows[name])))
    upsert(connection, table, [*(row for name, row in rows.items() if row != before.get(name)), *neighbours])
    return [*messages, *(public.DefectChanged(defect=defect_message(row)) for row in neighbours)]


def _origins(defect: Defect, defect_before: dict[int, str]) -> Iterator[str]:
    return (defect_before[sighting.id] for sighting in defect.sightings if sighting.id in defect_before)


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
    first_reported_at = min(sighting.reported_at or sighting.seen_at for sighting in defect.sightings)
    return {name: value for name, value in vars(defect).items() if name != "sightings"} | {
        "cube": geo.cube(defect.lat, defect.lon),
        "report_count": len({sighting.report for sighting in defect.sightings}),
        "first_reported_at": first_reported_at,
        "last_seen_at": max(sighting.seen_at for sighting in defect.sightings),
        "closed_at": defect.closed_at and max(defect.closed_at, first_reported_at),
        "recurrence_of": defect.follows,
        "merged_into": None,
    }
