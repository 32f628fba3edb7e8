"""A stored report with all that is kept about its reporter."""

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.reporters import seen_by
from roadtriage_core.database import Record
from roadtriage_core.text import storable
from roadtriage_core.web import Caller
from roadtriage_ingest.tables import reporters, reports

REPORTS = sql.select(reports, reporters).outerjoin(reporters, reporters.c.report == reports.c.number)


def report_for(connection: Connection, caller: Caller, report_id: str) -> Record:
    return seen_by(caller, connection.execute(REPORTS.where(reports.c.id == storable(report_id))).first())
