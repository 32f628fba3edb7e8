"""What an operator can decide, each checked against the defects as they stand."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import numpy as np
import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, Field

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_console.reading.defects import report_ids
from roadtriage_console.reading.reports import load_report
from roadtriage_console.review.sending import QUEUED, Decided, Sender
from roadtriage_contracts.city import service_area
from roadtriage_contracts.history import entry
from roadtriage_contracts.status import Ruling, Status
from roadtriage_contracts.views.dedupe import decisions
from roadtriage_core import geo
from roadtriage_core.bus.events import Event
from roadtriage_core.damage import Damage, Severity, State
from roadtriage_core.database import Record
from roadtriage_core.geo.position import position_problem
from roadtriage_core.settings import Lat, Lon
from roadtriage_core.web import Problem

MAX_MERGE_M = 500  # Further apart, a wrong id is likelier than a wrong position.
MAX_MOVE_M = 50_000
EMERGENCY_DEADLINE, LONGEST_DEADLINE = timedelta(hours=24), timedelta(days=366)
CLOCK_SLACK = timedelta(minutes=5)
Id = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]+$")]


router = APIRouter(prefix="/api/v1", tags=["decisions"], responses=QUEUED)
Version = Annotated[int | None, Field(ge=0, le=2**53)]


class Seen(BaseModel, extra="forbid"):
    version: Version = Field(None, description="As you read it. If it has changed since, the answer is 409.")


class Other(Seen):
    other_id: Id
    other_version: Version = None


class Sighting(Seen):
    report_id: Id


class Split(Seen):
    report_ids: list[Id] = Field(min_length=1, max_length=1000, description="Those that show other damage.")


class Reclassify(Seen):
    damage_class: Damage


class Move(Seen):
    lat: Lat
    lon: Lon


class Close(Seen):
    outcome: Literal["repaired", "duplicate", "not_ours", "no_action", "dismissed"]
    at: AwareDatetime | None = Field(None, description="When a repair was done, if before now.")


class Assess(Seen):
    severity: Severity | None = Field(description="Null takes the last one back.")
    deadline_at: AwareDatetime | None = Field(None, description="For an emergency it is by default 24 hours from now.")


class Rule(Seen):
    ruling: Ruling = Field(
        description="`rescued`: it counts. `dismissed`: it does not. `kept`: it is right as it is. "
        "`before_repair`: its camera is right that it was taken before the repair at that place."
    )
    damage_class: Damage | None = Field(None, description="For a rescue of a photo that claims and shows nothing.")


@router.post("/defects/{defect_id}/merge")
def merge(sender: Sender, defect_id: str, given: Other) -> Decided:
    """The two are one defect. The id that was reported first survives, and the other redirects to it."""
    pair = _pair(sender, defect_id, given)
    for row, field in zip(pair, ("defect_id", "other_id"), strict=True):
        if row.state != State.OPEN:  # Its closing would pass to both, and hide the open one.
            raise Problem(409, f"{row.id} is closed as {row.state}; reopen it first.", field)
    if (apart_m := _distance_m(*pair)) > MAX_MERGE_M:
        raise Problem(422, f"They are {apart_m:,.0f} m apart; if a pin is wrong, move it first.", "other_id")
    return sender.decide(
        {defect_id: given.version, given.other_id: given.other_version}, merge={"defect_ids": [row.id for row in pair]}
    )


@router.post("/defects/{defect_id}/keep-apart")
def keep_apart(sender: Sender, defect_id: str, given: Other) -> Decided:
    """The two are different defects, whatever later photos suggest."""
    first, second = _pair(sender, defect_id, given)
    return sender.decide(
        {defect_id: given.version, given.other_id: given.other_version},
        keep_apart={"defect_id": first.id, "other_id": second.id},
    )


@router.post("/defects/{defect_id}/split")
def split(sender: Sender, defect_id: str, given: Split) -> Decided:
    """These reports become a defect of their own."""
    row, leaving = sender.defect(defect_id, given.version), set(given.report_ids)
    with sender.context.database.read() as connection:
        own = set(report_ids(connection, row.id))
    if strangers := leaving - own:
        raise Problem(422, f"{min(strangers)} is not a report of {row.id}.", "report_ids")
    if leaving == own:
        raise Problem(422, "At least one report must stay with the defect.", "report_ids")
    return sender.decide({defect_id: given.version}, split={"defect_id": row.id, "report_ids": sorted(leaving)})


@router.post("/defects/{defect_id}/reclassify")
def reclassify(sender: Sender, defect_id: str, given: Reclassify) -> Decided:
    return sender.decide(
        {defect_id: given.version},
        reclassify={"defect_id": sender.defect(defect_id, given.version).id, "damage_class": given.damage_class},
    )


@router.post("/defects/{defect_id}/assess")
def assess(sender: Sender, defect_id: str, given: Assess) -> Decided:
    """A severity scales the defect's score. An emergency goes to the top of the ranking, with a deadline of its own."""
    row, now = sender.defect(defect_id, given.version), datetime.now(UTC)
    if given.deadline_at and not now < given.deadline_at < now + LONGEST_DEADLINE:
        raise Problem(422, "The deadline must lie within the next year.", "deadline_at")
    deadline_at = given.deadline_at or (now + EMERGENCY_DEADLINE if given.severity == Severity.EMERGENCY else None)
    wanted = {"defect_id": row.id, "severity": given.severity, "deadline_at": deadline_at}
    return sender.decide({defect_id: given.version}, assess=wanted)


@router.post("/defects/{defect_id}/move")
def move(sender: Sender, defect_id: str, given: Move) -> Decided:
    row = sender.defect(defect_id, given.version)
    if (moved_m := _distance_m(row, given)) > MAX_MOVE_M:
        detail = f"That is {moved_m / 1000:,.0f} km away, and a pin moves {MAX_MOVE_M // 1000} km at most."
        raise Problem(422, f"{detail} Latitude and longitude may be swapped.", "lat")
    if problem := position_problem(given.lat, given.lon, service_area(sender.context)):
        raise Problem(422, problem, "lat")
    return sender.decide(
        {defect_id: given.version}, move={"defect_id": row.id, "position": {"lat": given.lat, "lon": given.lon}}
    )


@router.post("/defects/{defect_id}/close")
def close(sender: Sender, defect_id: str, given: Close) -> Decided:
    """Closing again replaces the outcome. Damage photographed after a repair is a new defect, its recurrence."""
    row, now = sender.defect(defect_id, given.version), datetime.now(UTC)
    repair = State(given.outcome) is State.REPAIRED
    if given.at and not repair:
        raise Problem(422, "Only a repair takes a time.", "at")
    if given.at and not row.first_reported_at.replace(microsecond=0) <= given.at <= now + CLOCK_SLACK:
        first = row.first_reported_at.isoformat(timespec="seconds")
        raise Problem(422, f"The repair must lie between the first report, at {first}, and now.", "at")
    if repair and row.state == State.REPAIRED and not given.at:  # A later time would swallow a recurrence.
        raise Problem(409, "The defect is repaired already. To correct the time, give `at`.", "outcome")
    at = given.at and min(max(given.at, row.first_reported_at), now)
    return sender.decide({defect_id: given.version}, close={"defect_id": row.id, "outcome": given.outcome, "at": at})


@router.post("/defects/{defect_id}/reopen")
def reopen(sender: Sender, defect_id: str, given: Seen | None = None) -> Decided:
    """Takes a closing back, whether it was ours or another system's."""
    given = given or Seen()
    row = sender.defect(defect_id, given.version)
    if row.state == State.OPEN:
        raise Problem(409, "The defect is open already.", "defect_id")
    return sender.decide({defect_id: given.version}, reopen={"defect_id": row.id})


@router.post("/reports/{report_id:path}/ruling")
def rule(sender: Sender, report_id: str, given: Rule) -> Decided:
    """Rescues, dismisses or keeps a report. A later ruling replaces an earlier one."""
    with sender.context.database.read() as connection:
        report = load_report(connection, report_id)
    if given.ruling == Ruling.RESCUED and report.status == Status.NEEDS_LOCATION:
        raise Problem(409, "The report needs a position, not a rescue.", "ruling")
    claims_nothing = report.photo_url and not (report.claimed_class or report.detections)
    if given.ruling == Ruling.RESCUED and claims_nothing and not given.damage_class:
        raise Problem(422, "The report names no damage and none was detected. Say what it shows.", "damage_class")
    if given.damage_class and (given.ruling != Ruling.RESCUED or given.damage_class not in report.asset.classes):
        raise Problem(422, f"Only a rescue takes a class, and only one that a {report.asset} has.", "damage_class")
    ruling = {"report_id": report.id, "ruling": given.ruling, "damage_class": given.damage_class}
    return sender.decide({report.id: given.version}, rule=ruling)


@router.post("/defects/{defect_id}/dismiss")
def dismiss_sighting(sender: Sender, defect_id: str, given: Sighting) -> Decided:
    """This report does not show this defect. Any other defect in its photo stays."""
    row = sender.defect(defect_id, given.version)
    with sender.context.database.read() as connection:
        if given.report_id not in report_ids(connection, row.id):
            raise Problem(422, f"{given.report_id} is not a report of {row.id}.", "report_id")
    wrong = {"defect_id": row.id, "report_id": given.report_id}
    return sender.decide({defect_id: given.version}, dismiss_sighting=wrong)


@router.post("/decisions/{decision_id}/undo")
def undo(sender: Sender, decision_id: str) -> Decided:
    """Everything is then as if that decision had never been made. The history keeps both."""
    with sender.context.database.read() as connection:
        row = connection.execute(sql.select(decisions).where(decisions.c.id == decision_id)).first()
    if row is None:
        raise Problem(404, "There is no such decision, or it is still waiting its turn.", "decision_id")
    made = entry(Event(0, row.at, DecisionMade.FromString(row.body), background=False))
    if row.undone or not made.decision_id:
        raise Problem(409, "It is undone already, or is itself an undo. To redo it, decide again.", "decision_id")
    return sender.decide({}, undo={"decision_id": row.id, "subject_id": made.subject_id, "action": made.action})


def _pair(sender: Sender, defect_id: str, given: Other) -> tuple[Record, Record]:
    first = sender.defect(defect_id, given.version)
    second = sender.defect(given.other_id, given.other_version, "other_id")
    if first.id == second.id:
        raise Problem(409, "These are one defect already; split it to part them.", "other_id")
    return first, second


def _distance_m(first: Record, second: Record | Move) -> float:
    return float(geo.distance_m(np.array([first.lat, first.lon]), np.array([second.lat, second.lon])))
