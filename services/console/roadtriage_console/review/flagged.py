"""The reports that the machine has flagged and no person has ruled on."""

from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_console.reading.recent import until_changed
from roadtriage_contracts.status import CLOCK_BEFORE_REPAIR, REPORT_FACTS, STATUS, Ruling, Status
from roadtriage_contracts.views.dedupe import copies, decision_sightings, decisions, defects, rulings, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.damage import State

SHELVED = (State.NO_ACTION, State.NOT_OURS, State.DUPLICATE, State.DISMISSED)


class Flag(StrEnum):
    STILL_BROKEN = "still_broken"
    REPORTED_AGAIN = "reported_again"
    BEFORE_REPAIR = "before_repair"
    REUSED_PHOTO = "reused_photo"
    PHOTO_REUSED_ELSEWHERE = "photo_reused_elsewhere"
    NO_ROAD = "no_road"
    NO_DAMAGE = "no_damage"
    NEEDS_LOCATION = "needs_location"


class Flagged(NamedTuple):
    number: int
    report_id: str
    flag: Flag
    other_report_id: str | None = None
    defect_id: str | None = None


@until_changed
def flagged_reports(connection: Connection) -> list[Flagged]:
    """The oldest first, each report once."""
    sources = (_originals, _before_repair, _by_status, _reported_again, _still_broken)
    found = {each.number: each for source in sources for each in source(connection)}
    return sorted(found.values())


def _by_status(connection: Connection) -> list[Flagged]:
    doubted = STATUS.in_([Status.NO_ROAD, Status.REUSED_PHOTO]) | (
        (STATUS == Status.NO_DAMAGE) & reports.c.claimed_class.is_not(None)
    )
    # A rescue gets a photo past the road check, and it may then still lack a position.
    unplaced = (STATUS == Status.NEEDS_LOCATION) & (sql.func.coalesce(rulings.c.ruling, "") != Ruling.KEPT)
    query = REPORT_FACTS.where(reports.c.photo_key.is_not(None) | reports.c.position_problem.is_not(None))
    rows = connection.execute(query.where((doubted & rulings.c.ruling.is_(None)) | unplaced))
    return [Flagged(row.number, row.id, Flag(row.status), row.copy_of) for row in rows]


def _originals(connection: Connection) -> list[Flagged]:
    """Either place may be the false one, until a person dismisses the other."""
    copy = reports.alias()
    query = sql.select(reports.c.number, reports.c.id, copy.c.id).where(
        copies.c.original == reports.c.number,
        copies.c.report == copy.c.number,
        ~reports.c.closed,
        ~reports.c.withdrawn,
        ~sql.exists().where(rulings.c.report == copies.c.original),
        ~sql.exists().where(rulings.c.report == copies.c.report, rulings.c.ruling == Ruling.DISMISSED),
    )
    rows = connection.execute(query.order_by(copy.c.number))
    return [Flagged(number, own_id, Flag.PHOTO_REUSED_ELSEWHERE, copy_id) for number, own_id, copy_id in rows]


def _before_repair(connection: Connection) -> list[Flagged]:
    query = sql.select(reports.c.number, reports.c.id, defects.c.follows).select_from(
        defects.join(sightings, sightings.c.defect_id == defects.c.id)
        .join(reports, reports.c.number == sightings.c.report)
        .outerjoin(rulings, rulings.c.report == reports.c.number)
    )
    rows = connection.execute(
        query.where(defects.c.follows.is_not(None), defects.c.state == State.OPEN, CLOCK_BEFORE_REPAIR)
    )
    return [Flagged(row.number, row.id, Flag.BEFORE_REPAIR, None, row.follows) for row in rows]


def _reported_again(connection: Connection) -> list[Flagged]:
    """The latest report of each defect that was closed without a repair, if whoever closed it had not seen it."""
    seen = sql.exists().where(
        decision_sightings.c.sighting == sightings.c.id,
        decision_sightings.c.decision == decisions.c.id,
        decisions.c.at >= defects.c.closed_at,
    )
    query = sql.select(sightings.c.report, sightings.c.report_id, defects.c.id, rulings.c.ruling).select_from(
        defects.join(sightings, sightings.c.defect_id == defects.c.id).outerjoin(
            rulings, rulings.c.report == sightings.c.report
        )
    )
    rows = connection.execute(
        query.where(defects.c.state.in_(SHELVED), sightings.c.closed_at.is_(None), ~seen).order_by(sightings.c.id)
    )
    latest = {row.id: row for row in rows}.values()
    return [
        Flagged(row.report, row.report_id, Flag.REPORTED_AGAIN, None, row.id)
        for row in latest
        if row.ruling != Ruling.KEPT
    ]


def _still_broken(connection: Connection) -> list[Flagged]:
    """A resident disputes a repair. A report that has no position yet must get that first."""
    earlier = reports.alias()
    repaired = sql.select(sql.func.min(sightings.c.defect_id)).where(sightings.c.report == earlier.c.number)
    query = sql.select(reports.c.number, reports.c.id, earlier.c.id, repaired.scalar_subquery()).where(
        earlier.c.number == reports.c.disputes,
        reports.c.position_problem.is_(None),
        ~sql.exists().where(rulings.c.report == reports.c.number),
    )
    return [Flagged(number, own_id, Flag.STILL_BROKEN, *more) for number, own_id, *more in connection.execute(query)]
