"""What each report shows."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.photo_boxes import BOXES
from roadtriage_contracts.sighting_ids import CLAIM_INDEX, sighting_id
from roadtriage_contracts.status import REPORT_FACTS, STATUS_IF_OPEN, Ruling, Status
from roadtriage_contracts.views.dedupe import DISMISSED
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.arrays import Floats
from roadtriage_core.damage import Asset, Damage
from roadtriage_core.database import Record, execute_where_in
from roadtriage_core.geo.ahead import position_ahead
from roadtriage_core.mount import Mount
from roadtriage_dedupe import ground
from roadtriage_dedupe.frames import Frames
from roadtriage_dedupe.records import Sighting
from roadtriage_dedupe.tables import decision_sightings

_IN_ORDER = sql.select(BOXES).order_by(BOXES.c.id)
_FACTS = REPORT_FACTS.add_columns(STATUS_IF_OPEN).where(~reports.c.closed | reports.c.closed_at.is_not(None))
_DISMISSED = sql.select(decision_sightings.c.sighting).where(decision_sightings.c.side == DISMISSED)


def sightings_of(connection: Connection, numbers: Collection[int], frames: Frames) -> list[Sighting]:
    found = boxes_of(connection, numbers)
    known = execute_where_in(connection, _FACTS, reports.c.number, numbers)
    seen = [sighting for facts in known for sighting in _sightings(facts, found[facts.number], frames)]
    dismissed = {
        row.sighting
        for row in execute_where_in(connection, _DISMISSED, decision_sightings.c.sighting, (it.id for it in seen))
    }
    return [sighting for sighting in seen if sighting.id not in dismissed]


def _sightings(facts: Record, found: list[Record], frames: Frames) -> Iterator[Sighting]:
    if facts.position_problem and not facts.located_by:
        return
    claimed = Damage(facts.claimed_class or facts.ruled_class or Asset(facts.asset).default_class)
    reported_at = min(facts.reported_at or facts.received_at, facts.received_at)
    claim = Sighting(
        id=sighting_id(facts.number, CLAIM_INDEX),
        report=facts.number,
        report_id=facts.id,
        damage_class=claimed.value,
        confidence=None,
        lat=facts.lat,
        lon=facts.lon,
        seen_at=_seen_at(facts, reported_at),
        claim=f"{claimed} {facts.lat + 0.0!r} {facts.lon + 0.0!r}",
        reported_at=reported_at,
        request_state=facts.request_state,
        closed_at=facts.closed_at,
    )
    shown = found if facts.status_if_open in (Status.ACCEPTED, Status.DUPLICATE) else []
    for row, spot in zip(shown, _spots(facts, shown, frames), strict=True):
        own = {"id": row.id, "damage_class": row.damage_class, "confidence": row.confidence}
        # A box that a person drew in the claim's place stays with the claims that were made at that coordinate.
        seen = claim._replace(**own, claim=claim.claim if row.id == claim.id else None)
        yield seen._replace(**spot._asdict()) if spot else seen
    if _claim_stands(facts) and not any(row.id == claim.id or shows(row, claimed) for row in shown):
        yield claim


def shows(box: Record, damage: Damage) -> bool:
    return Damage(box.damage_class).family == damage.family


def _seen_at(facts: Record, reported_at: datetime) -> datetime:
    """A survey's times come from GPS. Any other camera's clock may be years out, so only a person can vouch for it."""
    trusted = facts.survey or facts.camera or facts.ruling == Ruling.BEFORE_REPAIR
    return min(facts.taken_at or reported_at, reported_at) if trusted else reported_at


def _claim_stands(facts: Record) -> bool:
    """A photo never buries a complaint: what a person says is there counts, whatever else the models see."""
    if facts.status_if_open in (Status.NO_ROAD, Status.NO_DAMAGE):
        return facts.claimed_class is not None or facts.ruling == Ruling.RESCUED
    if facts.status_if_open in (Status.ACCEPTED, Status.DUPLICATE):
        return bool(facts.chose_class or facts.ruled_class)
    return bool(facts.status_if_open == Status.UNVERIFIED)


def _spots(facts: Record, found: list[Record], frames: Frames) -> list[ground.Spot | None]:
    if facts.mount and not facts.position_problem:
        mount, lat_lon, size_wh = Mount(**facts.mount), (facts.lat, facts.lon), (facts.width_px, facts.height_px)
        return [ground.Spot(*position_ahead(mount, lat_lon, it.box_xyxy, size_wh), None, None) for it in found]
    frame = frames.posed(facts.number)
    if frame is None or not found:
        return [None] * len(found)
    outlines = frames.outlines(facts.number, corners_of(found))
    return [ground.spot(frame, outline, Damage(row.damage_class)) for row, outline in zip(found, outlines, strict=True)]


def corners_of(found: list[Record]) -> Floats:
    return np.reshape([row.box_xyxy for row in found], (-1, 4))


def boxes_of(connection: Connection, numbers: Collection[int]) -> defaultdict[int, list[Record]]:
    found: defaultdict[int, list[Record]] = defaultdict(list)
    for row in execute_where_in(connection, _IN_ORDER, BOXES.c.report, numbers):
        found[row.report].append(row)
    return found
