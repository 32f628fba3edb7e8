"""What each report shows, and which of that is the same damage in two matched photos."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_core.damage import Asset, Damage
from roadtriage_core.database import Record, among, insert
from roadtriage_core.status import REPORT_FACTS, Ruling, Status
from roadtriage_core.tables.dedupe import links, matches
from roadtriage_core.tables.ingest import reports
from roadtriage_core.tables.vision import CLAIM_INDEX, INDEX_BITS, detections, sighting_id
from roadtriage_dedupe.grouping import Sighting
from roadtriage_dedupe.matching import Match, same_damage


def sightings_of(connection: Connection, numbers: Collection[int]) -> list[Sighting]:
    found = _detections(connection, numbers)
    known = among(connection, REPORT_FACTS, reports.c.number, numbers)
    return [sighting for facts in known for sighting in _sightings(facts, found[facts.number])]


def _sightings(facts: Record, found: list[Record]) -> Iterator[Sighting]:
    # A camera's clock may be ahead, but no photo is taken after it arrives.
    seen_at = min(facts.taken_at or facts.received_at, facts.received_at)
    if facts.status in (Status.ACCEPTED, Status.DUPLICATE):
        for row in found:
            lat, lon = (facts.lat, facts.lon) if row.lat is None else (row.lat, row.lon)
            yield Sighting(row.id, facts.number, facts.id, row.damage_class, row.confidence, lat, lon, seen_at, None)
    elif facts.position_problem is None and _is_complaint(facts):
        claimed = facts.claimed_class or Asset(facts.asset).default_class
        claim, number = f"{claimed} {facts.lat + 0.0!r} {facts.lon + 0.0!r}", facts.number
        yield Sighting(
            sighting_id(number, CLAIM_INDEX), number, facts.id, claimed, None, facts.lat, facts.lon, seen_at, claim
        )


def _is_complaint(facts: Record) -> bool:
    """A photo never buries a complaint: what a person says is there counts, though the models see nothing."""
    if facts.status in (Status.NO_ROAD, Status.NO_DAMAGE):
        return facts.claimed_class is not None or facts.ruling == Ruling.RESCUED
    return bool(facts.status == Status.UNVERIFIED)


def relink(connection: Connection, numbers: Collection[int]) -> None:
    """Carries boxes through each match of these reports, and stores the pairs that are the same damage."""
    rows = [
        row
        for end in (matches.c.report, matches.c.other)
        for row in among(connection, sql.select(matches), end, numbers)
    ]
    pairs = {(row.report, row.other): row for row in rows}
    if not pairs:
        return
    involved = {number for pair in pairs for number in pair}
    span = {"low": sql.bindparam("low"), "high": sql.bindparam("high")}
    spans = [{"low": n << INDEX_BITS, "high": ((n + 1) << INDEX_BITS) - 1} for n in involved.intersection(numbers)]
    for end in (links.c.sighting, links.c.other):
        connection.execute(links.delete().where(end.between(span["low"], span["high"])), spans)
    found = _detections(connection, involved)
    claims = dict(among(connection, sql.select(reports.c.number, reports.c.claimed_class), reports.c.number, involved))  # type: ignore[arg-type, var-annotated]
    made = []
    for (a, b), row in pairs.items():
        if found[a] and found[b]:
            match = Match(np.array(row.homography), row.inliers, np.array(row.points_xyxy))
            same = same_damage(match, *_boxes_and_families(found[a]), *_boxes_and_families(found[b]))
            made += [{"sighting": found[a][i].id, "other": found[b][j].id, "score": score} for i, j, score in same]
        if claims[a] and claims[a] == claims[b]:  # It takes effect only while neither photo shows any damage.
            made.append({"sighting": sighting_id(a, CLAIM_INDEX), "other": sighting_id(b, CLAIM_INDEX), "score": 0.0})
    insert(connection, links, made)


def _boxes_and_families(found: list[Record]) -> tuple[np.ndarray, list[str]]:
    return np.array([row.box_xyxy for row in found]), [Damage(row.damage_class).family for row in found]


def _detections(connection: Connection, numbers: Collection[int]) -> defaultdict[int, list[Record]]:
    found: defaultdict[int, list[Record]] = defaultdict(list)
    for row in among(connection, sql.select(detections).order_by(detections.c.id), detections.c.report, numbers):
        found[row.report].append(row)
    return found
