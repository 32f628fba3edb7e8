"""Cuts all the sightings of one piece of damage into defects: each closing ends one, and the next begins."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from statistics import fmean
from typing import NamedTuple

import numpy as np

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_contracts.views.dedupe import JOINED
from roadtriage_core import geo
from roadtriage_core.damage import State
from roadtriage_core.ids import short_id
from roadtriage_dedupe.records import Decision, Defect, Sighting

WHOLE_SHARE = 0.9
# Of several requests that were closed in different ways, the first of these gives their defect its state.
OUTSIDE_STATES = (State.REPAIRED, State.NOT_OURS, State.NO_ACTION, State.DUPLICATE)
NEVER = datetime.min.replace(tzinfo=UTC)


class Closing(NamedTuple):
    state: str
    at: datetime


class Life(NamedTuple):
    sightings: list[Sighting]
    closing: Closing | None


def defects_of(members: list[Sighting], decisions: list[Decision]) -> Iterator[Defect]:
    """The earliest first. One that follows a repair is its recurrence."""
    decisions = _in_force(decisions, members)
    lives = sorted(_lives(members, decisions), key=lambda life: min((it.seen_at, it.name) for it in life.sightings))
    repaired_id = None
    for life in lives:
        defect = _defect(life, decisions, repaired_id)
        repaired_id = defect.id if defect.state == State.REPAIRED else repaired_id
        yield defect


def _in_force(decisions: list[Decision], members: list[Sighting]) -> list[Decision]:
    """Leaves out each closing that a person later took back or replaced."""
    kept: list[Decision] = []
    ids = {member.id for member in members}
    for decision in decisions:
        if decision.kind in ("reopen", "close"):
            ours = decision.sides.keys() & ids
            kept = [earlier for earlier in kept if earlier.kind != "close" or ours.isdisjoint(earlier.sides)]
        kept.append(decision)
    return kept


def _lives(members: list[Sighting], decisions: list[Decision]) -> Iterator[Life]:
    """Our own decisions outlive whatever another system says of its requests."""
    closings = [decision for decision in decisions if decision.kind == "close"]
    reopened = {it: d.message.at.ToDatetime(UTC) for d in decisions if d.kind == "reopen" for it in d.sides}
    repairs = [decision for decision in closings if decision.message.close.outcome == State.REPAIRED]
    for repair in sorted(repairs, key=lambda decision: decision.closed_at):
        earlier = (life for life in _by_requests(members, reopened) if life.closing)
        ended = {it.id for life in earlier if _untouched(life, repair) for it in life.sightings}
        own = {
            it.id for it in members if it.id in repair.sides or (it.seen_at <= repair.closed_at and it.id not in ended)
        }
        if own:
            yield Life([it for it in members if it.id in own], Closing(State.REPAIRED, repair.closed_at))
            members = [it for it in members if it.id not in own]
    for life in _by_requests(members, reopened):
        ours = next((decision for decision in reversed(closings) if not _untouched(life, decision)), None)
        yield life._replace(closing=Closing(ours.message.close.outcome, ours.closed_at)) if ours else life


def _untouched(life: Life, decision: Decision) -> bool:
    return not any(sighting.id in decision.sides for sighting in life.sightings)


def _by_requests(members: list[Sighting], reopened: dict[int, datetime]) -> Iterator[Life]:
    """A life ends once all of its requests are closed. Anybody else's report in it ends only with a later repair."""
    life: list[Sighting] = []
    ends: dict[str, datetime] = {}
    held_open, last_other = False, NEVER

    def closing() -> Closing | None:
        if held_open or not ends or last_other > ends.get(State.REPAIRED, NEVER):
            return None
        return next(Closing(state, ends[state]) for state in OUTSIDE_STATES if state in ends)

    for sighting in sorted(members, key=lambda it: (it.seen_at, it.id)):
        if closing() and sighting.seen_at > max(ends.values()):
            yield Life(sorted(life), closing())
            life, ends, last_other = [], {}, NEVER
        life.append(sighting)
        state, closed_at = sighting.request_state, sighting.closed_at
        if state and closed_at and closed_at > reopened.get(sighting.id, NEVER):
            # When a duplicate was marked says nothing about the damage.
            end = sighting.seen_at if state == State.DUPLICATE else max(closed_at, sighting.seen_at)
            ends[state] = max(ends.get(state, NEVER), end)
        elif state == State.OPEN:
            held_open = True
        else:
            last_other = sighting.seen_at
    if life:
        yield Life(sorted(life), closing())


def _defect(own: Life, decisions: list[Decision], follows: str | None) -> Defect:
    life, closing = own
    ids = {sighting.id for sighting in life}
    latest = {decision.kind: decision for decision in decisions if not ids.isdisjoint(decision.sides)}
    best = max(life, key=lambda sighting: (sighting.confidence or 0, sighting.name))
    lengths, areas = _whole(life, "length_m"), _whole(life, "area_m2")
    # Whoever says "this is the one" may be standing well away from it.
    joined = {
        it for decision in decisions if decision.kind == "join" for it, side in decision.sides.items() if side == JOINED
    }
    placed = [sighting for sighting in life if sighting.id not in joined]
    assessed = latest["assess"].message.assess if "assess" in latest else DecisionMade.Assess()
    positions = sorted({(sighting.lat, sighting.lon) for sighting in [*lengths, *areas] or placed or life})
    lat, lon = positions[0] if len(positions) == 1 else geo.centre(np.array(positions))
    if move := latest.get("move"):
        lat, lon = move.message.move.position.lat, move.message.move.position.lon
    return Defect(
        id=short_id("d", *life[0].name),
        state=closing.state if closing else State.OPEN,
        damage_class=_chosen_class(life, decisions) or best.damage_class,
        confidence=best.confidence,
        lat=lat,
        lon=lon,
        closed_at=closing.at if closing else None,
        follows=follows,
        length_m=_mean(lengths.values()),
        area_m2=_mean(areas.values()),
        severity=assessed.severity or None,
        deadline_at=assessed.deadline_at.ToDatetime(UTC) if assessed.HasField("deadline_at") else None,
        sightings=life,
    )


def _chosen_class(life: list[Sighting], decisions: list[Decision]) -> str | None:
    """The class that a person last gave to the defect, or to one of its boxes."""
    for decision in reversed(decisions):
        if decision.kind in ("reclassify", "label") and (seen := [it for it in life if it.id in decision.sides]):
            return decision.message.reclassify.damage_class or seen[0].damage_class
    return None


def _whole(life: list[Sighting], measure: str) -> dict[Sighting, float]:
    """The measured sightings with their sizes, but for those that the edge of a frame has cut short."""
    sizes = {sighting: size for sighting in life if (size := getattr(sighting, measure)) is not None}
    least = WHOLE_SHARE * max(sizes.values(), default=0)
    return {sighting: size for sighting, size in sizes.items() if size >= least}


def _mean(sizes: Collection[float]) -> float | None:
    return round(fmean(sizes), 3) if sizes else None
