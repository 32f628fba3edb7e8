"""A report's status. It is stored nowhere: it follows from the stages' results and from people's decisions."""

from enum import StrEnum

import sqlalchemy as sql

from roadtriage_contracts.views.dedupe import copies, defects, labellings, placements, rulings, sightings
from roadtriage_contracts.views.detect import inspections
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.segment import segmentations
from roadtriage_core.damage import Asset, State
from roadtriage_core.database import Record
from roadtriage_core.geo import camera
from roadtriage_core.ids import short_id
from roadtriage_core.inference.vision import MIN_ROAD_FRACTION


class Status(StrEnum):
    UNREADABLE = "unreadable"
    PENDING = "pending"
    OTHER_SERVICE = "other_service"
    WITHDRAWN = "withdrawn"
    DISMISSED = "dismissed"
    CLOSED = "closed"
    NO_ROAD = "no_road"
    NEEDS_LOCATION = "needs_location"
    UNVERIFIED = "unverified"
    REUSED_PHOTO = "reused_photo"
    NO_DAMAGE = "no_damage"
    DUPLICATE = "duplicate"
    ACCEPTED = "accepted"


class Ruling(StrEnum):
    RESCUED = "rescued"
    DISMISSED = "dismissed"
    KEPT = "kept"
    BEFORE_REPAIR = "before_repair"


_first, _original = reports.alias("first"), reports.alias("original")
_lender = reports.alias("lender")
_BORROWED = _lender.c.number.is_not(None)
UNLOCATED = reports.c.position_problem.is_not(None) & ~_BORROWED
# A report's own position, or else that of the report whose photo shows the same place.
POSITION = {
    name: sql.case((_BORROWED, _lender.c[name]), else_=reports.c[name]).label(name)
    for name in ("lat", "lon", "accuracy_m")
}
_RESCUED = sql.func.coalesce(rulings.c.ruling, "") == Ruling.RESCUED
_PICTURED = inspections.c.report.is_not(None) & reports.c.width_px.is_not(None)  # An erased photo keeps its size.
_SHOWS_ROAD = _RESCUED | (sql.func.coalesce(labellings.c.box_count, 0) > 0)
_ROAD_SEEN = sql.func.coalesce(segmentations.c.tile_road_fraction, segmentations.c.road_fraction)

# The first that fits applies. It is SQL, so that the database can filter and count by it.
_SET_ASIDE = ((reports.c.withdrawn, Status.WITHDRAWN), (rulings.c.ruling == Ruling.DISMISSED, Status.DISMISSED))
_BY_EVIDENCE = (
    (~sql.func.coalesce(placements.c.settled, False), Status.PENDING),
    (_PICTURED & (reports.c.asset == Asset.ROAD) & (_ROAD_SEEN < MIN_ROAD_FRACTION) & ~_SHOWS_ROAD, Status.NO_ROAD),
    (UNLOCATED, Status.NEEDS_LOCATION),
    (~_PICTURED, Status.UNVERIFIED),
    (copies.c.report.is_not(None) & ~_RESCUED, Status.REUSED_PHOTO),
    (sql.func.coalesce(labellings.c.box_count, inspections.c.detection_count) == 0, Status.NO_DAMAGE),
    (placements.c.place != reports.c.number, Status.DUPLICATE),
)
STATUS = sql.case(*_SET_ASIDE, (reports.c.closed, Status.CLOSED), *_BY_EVIDENCE, else_=Status.ACCEPTED).label("status")
STATUS_IF_OPEN = sql.case(*_SET_ASIDE, *_BY_EVIDENCE, else_=Status.ACCEPTED).label("status_if_open")

_repaired = defects.alias("repaired")
# Its camera's clock says that it shows damage which has been repaired since. That closes nothing: a person decides.
CLOCK_BEFORE_REPAIR = rulings.c.ruling.is_(None) & sql.exists().where(
    sightings.c.report == reports.c.number,
    sightings.c.defect_id == defects.c.id,
    defects.c.state == State.OPEN,
    defects.c.follows == _repaired.c.id,
    reports.c.taken_at <= _repaired.c.closed_at,
).correlate(reports)

# Each report with all that is known about it.
REPORT_FACTS = sql.select(
    *(POSITION.get(column.name, column) for column in reports.c),
    _lender.c.id.label("located_by"),
    STATUS,
    segmentations.c.road_fraction,
    _ROAD_SEEN.label("road_seen"),
    segmentations.c.model.label("segmenter"),
    inspections.c.model.label("detector"),
    placements.c.place,
    placements.c.settled,
    _first.c.id.label("first_of_place"),
    _original.c.id.label("copy_of"),
    rulings.c.ruling,
    rulings.c.damage_class.label("ruled_class"),
    labellings.c.box_count.is_not(None).label("corrected"),
    sql.func.coalesce(labellings.c.complete, False).label("fully_labelled"),
    labellings.c.at.label("labelled_at"),
).select_from(
    reports.outerjoin(segmentations, segmentations.c.report == reports.c.number)
    .outerjoin(inspections, inspections.c.report == reports.c.number)
    .outerjoin(placements, placements.c.report == reports.c.number)
    .outerjoin(rulings, rulings.c.report == reports.c.number)
    .outerjoin(labellings, labellings.c.report == reports.c.number)
    .outerjoin(copies, copies.c.report == reports.c.number)
    .outerjoin(_first, _first.c.number == placements.c.place)
    .outerjoin(_original, _original.c.number == copies.c.original)
    .outerjoin(
        _lender,
        (_lender.c.number == placements.c.located_by)
        & _lender.c.position_problem.is_(None)
        & reports.c.position_problem.is_not(None),
    )
)

_REASONS = {
    Status.PENDING: "The report is still being examined.",
    Status.DISMISSED: "An operator dismissed the report.",
    Status.WITHDRAWN: "The import that brought the report was taken back.",
    Status.NO_ROAD: f"Less than {MIN_ROAD_FRACTION:.0%} of the photo is road.",
    Status.NEEDS_LOCATION: "{facts.position_problem}",
    Status.UNVERIFIED: "There is no photo to confirm the damage.",
    Status.REUSED_PHOTO: "The same picture was sent before from another place, as report {facts.copy_of}.",
    Status.NO_DAMAGE: "No damage was found in the photo.",
    Status.DUPLICATE: "The place was seen before, in report {facts.first_of_place}.",
}
_CLOSINGS = {
    State.DUPLICATE: "The request is marked as a duplicate.",
    State.NOT_OURS: "The request is for another authority or service.",
    State.NO_ACTION: "The request was closed without a repair.",
}


def reason(facts: Record) -> str | None:
    """A sentence for any status but `accepted`, from a row of REPORT_FACTS."""
    if facts.status == Status.CLOSED:
        return _CLOSINGS.get(facts.request_state, "The request is already closed.")
    return _REASONS[facts.status].format(facts=facts) if facts.status in _REASONS else None


def position_note(facts: Record) -> str | None:
    if facts.located_by:
        return f"Its position is that of report {facts.located_by}, whose photo shows the same place."
    if facts.geocoded and not facts.position_problem:
        return f"Its position was found from its address, and may be {facts.accuracy_m:.0f} m off."
    return facts.note or camera.note(facts.camera)


def place_id(facts: Record) -> str | None:
    return short_id("p", facts.first_of_place) if facts.first_of_place else None


def duplicate_of(facts: Record) -> str | None:
    return None if facts.first_of_place == facts.id else facts.first_of_place
