"""Works out what the retention policy has run out for, and asks its owners to remove it."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from pydantic import BaseModel, Field, ValidationInfo, field_validator
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import CrewPhotosDue, RetentionDue
from roadtriage_console.privacy.holds import Held
from roadtriage_console.tables import retention_policies
from roadtriage_contracts.status import POSITION, REPORT_FACTS, STATUS, Ruling, Status
from roadtriage_contracts.surveys import IS_FRAME
from roadtriage_contracts.views.dedupe import defects, rulings, sightings
from roadtriage_contracts.views.dispatch import stops
from roadtriage_contracts.views.ingest import comments, reporters, reports
from roadtriage_contracts.work_orders import STOPS
from roadtriage_core.bus import events
from roadtriage_core.bus.events import Event
from roadtriage_core.bus.tables import tasks
from roadtriage_core.context import Context
from roadtriage_core.damage import State
from roadtriage_core.database import execute_where_in
from roadtriage_core.database.columns import UtcTime

PERIOD_S = 3600.0
REPORTS_PER_EVENT = 500
Days = Annotated[int | None, Field(ge=0, le=36_500)]
LATEST = sql.select(retention_policies).order_by(retention_policies.c.version.desc()).limit(1)


class Periods(BaseModel, extra="forbid"):
    """In days after a report's last defect was closed. Null keeps it for ever."""

    originals_days: Days
    previews_days: Days = Field(description="No fewer than for originals, from which a preview can be made again.")
    contacts_days: Days = Field(description="Names, email addresses, phone numbers, and imported rows' other columns.")
    survey_frames_days: Days = Field(description="For frames without damage, counted from their arrival.")

    @field_validator("previews_days")
    @classmethod
    def _outlive_originals(cls, days: int | None, given: ValidationInfo) -> int | None:
        originals_days = given.data.get("originals_days", 0)
        if days is not None and (originals_days is None or days < originals_days):
            raise ValueError("Blurred photos must be kept at least as long as originals.")
        return days


class Due(NamedTuple):
    """The numbers of the reports that lose each thing."""

    originals: list[int]
    previews: list[int]
    contacts: list[int]
    crew_photo_keys: list[str]
    held_count: int


_own = (
    sql.select(defects.c.id)
    .join(sightings, sightings.c.defect_id == defects.c.id)
    .where(sightings.c.report == reports.c.number)
)
_CLOSED_AT = _own.with_only_columns(sql.func.max(defects.c.closed_at)).correlate(reports).scalar_subquery()
_IS_OPEN = _own.where(defects.c.state == State.OPEN).correlate(reports).exists()

# A report without a defect has ended unless it still waits for a stage or for a person.
_IN_REVIEW = STATUS.in_([Status.NO_ROAD, Status.REUSED_PHOTO, Status.NEEDS_LOCATION]) & ~IS_FRAME
_WAITS = (STATUS == Status.PENDING) | (_IN_REVIEW & (sql.func.coalesce(rulings.c.ruling, "") != Ruling.KEPT))
_signed = sql.exists().where(
    comments.c.report == reports.c.number, sql.func.coalesce(comments.c.name, comments.c.email).is_not(None)
)
_HAS_CONTACT = sql.or_(
    *(it.is_not(None) for it in reporters.c["name", "email", "phone", "details"]), _signed.correlate(reports)
)
_ENDED = (
    REPORT_FACTS.outerjoin(reporters, reporters.c.report == reports.c.number)
    .with_only_columns(
        *reports.c["number", "photo_key", "kept_preview", "received_at"],
        POSITION["lat"],
        POSITION["lon"],
        _HAS_CONTACT.label("has_contact"),
        IS_FRAME.label("is_frame"),
        sql.type_coerce(_CLOSED_AT, UtcTime).label("closed_at"),
        rulings.c.at.label("ruled_at"),
    )
    .where(reports.c.photo_key.is_not(None) | reports.c.kept_preview.is_not(None) | _HAS_CONTACT, ~_IS_OPEN)
    .where(_CLOSED_AT.is_not(None) | ~_WAITS)
)


def due(connection: Connection, periods: Periods) -> Due:
    now, held = datetime.now(UTC), Held(connection)

    def over(days: int | None, since: datetime) -> bool:
        return days is not None and since + timedelta(days) <= now

    kept = {
        it
        for (it,) in execute_where_in(
            connection, sql.select(sightings.c.report), sightings.c.defect_id, held.defect_ids
        )
    }
    found, held_count = Due([], [], [], [], 0), 0
    for rows in connection.execute(_ENDED.execution_options(yield_per=5000)).partitions():
        inside = held.covers(np.array([(row.lat, row.lon) for row in rows], float))
        for row, in_held_place in zip(rows, inside, strict=True):
            since = row.closed_at or max(row.ruled_at or row.received_at, row.received_at)
            sound_frame = row.is_frame and not row.closed_at
            whole = over(periods.survey_frames_days if sound_frame else periods.previews_days, since)
            losses = (
                row.photo_key and (whole or (not sound_frame and over(periods.originals_days, since))),
                (row.photo_key or row.kept_preview) and whole,
                row.has_contact and over(periods.contacts_days, since),
            )
            if in_held_place or row.number in kept:
                held_count += any(losses)
            else:
                for numbers, lost in zip(found[:3], losses, strict=True):
                    numbers.extend([row.number] if lost else [])
    photographed = STOPS.join(defects, defects.c.id == STOPS.selected_columns.current_id).add_columns(
        defects.c.closed_at
    )
    for stop in connection.execute(
        photographed.where(stops.c.photo_key.is_not(None), defects.c.closed_at.is_not(None))
    ):
        if over(periods.originals_days, stop.closed_at) and stop.current_id not in held.defect_ids:
            found.crew_photo_keys.append(stop.photo_key)
    return found._replace(held_count=held_count)


def apply(context: Context) -> list[Event]:
    """Does nothing without a policy, or while the last run is still being carried out."""
    with context.database.read() as connection:
        policy = connection.execute(LATEST).first()
        busy = connection.execute(sql.select(tasks).where(tasks.c.stage == "retention", ~tasks.c.dead).limit(1)).first()
        requests = list(_requests(due(connection, Periods(**policy.days)))) if policy and not busy else []
    if not requests:
        return []
    with context.database.write() as connection:
        logged = events.append(connection, requests, background=True)
    context.bus.publish(logged)
    return logged


def _requests(found: Due) -> Iterator[Message]:
    losses = {name: set(getattr(found, name)) for name in ("originals", "previews", "contacts")}
    numbers, keys = sorted(set().union(*losses.values())), found.crew_photo_keys
    for start in range(0, len(numbers), REPORTS_PER_EVENT):
        yield RetentionDue(
            **{name: it.intersection(numbers[start : start + REPORTS_PER_EVENT]) for name, it in losses.items()}
        )
    for start in range(0, len(keys), REPORTS_PER_EVENT):
        yield CrewPhotosDue(expired=True, photo_keys=keys[start : start + REPORTS_PER_EVENT])
