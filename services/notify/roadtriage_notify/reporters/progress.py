"""What became of a report."""

from datetime import datetime

import sqlalchemy as sql
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_contracts.reporters import seen_by
from roadtriage_contracts.status import REPORT_FACTS
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reporters, reports
from roadtriage_core.damage import Damage
from roadtriage_core.database import Record
from roadtriage_core.text import storable
from roadtriage_core.web import Caller
from roadtriage_notify.reporters.stages import DEFECT_STEP, REPORT_STEP, Stage, stage_of
from roadtriage_notify.tables import updates

REPORTS = REPORT_FACTS.outerjoin(reporters, reporters.c.report == reports.c.number).add_columns(reporters, REPORT_STEP)


class DefectProgress(BaseModel):
    id: str
    damage_class: Damage
    lat: float
    lon: float
    address: str | None
    stage: Stage
    message: str


class Update(BaseModel):
    at: datetime
    stage: Stage
    message: str


class Progress(BaseModel):
    id: str
    stage: Stage = Field(description="That of the defect that is least far along, once it has any.")
    message: str = Field(description="The stage in plain words.")
    received_at: datetime
    lat: float | None
    lon: float | None
    defects: list[DefectProgress]
    reason: str | None = Field(description="`not_found`, where the crew could not find the damage.")
    erased: bool
    history: list[Update] = Field(description="Oldest first. Empty for an imported report.")


def report_for(connection: Connection, caller: Caller, report_id: str) -> Record:
    return seen_by(caller, connection.execute(REPORTS.where(reports.c.id == storable(report_id))).first())


def defects_of(connection: Connection, report: Record) -> list[Record]:
    shown = sql.select(sightings.c.defect_id).where(sightings.c.report == report.number)
    return list(connection.execute(sql.select(defects, DEFECT_STEP).where(defects.c.id.in_(shown)).order_by("id")))


def progress(connection: Connection, report: Record) -> Progress:
    told = connection.execute(
        sql.select(updates).where(updates.c.report == report.number).order_by(updates.c.number)
    ).all()
    history = [Update(at=row.at, stage=row.stage, message=Stage(row.stage).message) for row in told]
    return Progress(
        id=report.id,
        stage=stage_of(report),
        message=stage_of(report).message,
        received_at=report.received_at,
        lat=report.lat,
        lon=report.lon,
        defects=[
            DefectProgress(**row._asdict(), stage=stage_of(row), message=stage_of(row).message)
            for row in defects_of(connection, report)
        ],
        reason=told[-1].reason if told and told[-1].stage == stage_of(report) else None,
        erased=report.erased_at is not None,
        history=history,
    )
