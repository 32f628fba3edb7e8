"""Takes an import back: what it brought is withdrawn, and what it changed is as it was."""

from datetime import datetime

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.database import Record, lock
from roadtriage_core.web import Caller, Problem
from roadtriage_ingest.drafts import Columns
from roadtriage_ingest.imports.changes import PHOTO, POSITION, TIMES
from roadtriage_ingest.imports.finding import STORED
from roadtriage_ingest.imports.ledger import Ledger
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.tables import import_changes, imports, reports, requests


def take_back(context: Context, caller: Caller, number: int) -> None:
    """People's decisions stay, and count again if the same rows are imported later."""
    with context.database.write() as connection:
        lock(connection, reports.name)
        found = connection.execute(sql.select(imports).where(imports.c.number == number)).first()
        if found is None:
            raise Problem(404, "There is no such import.", "import_id")
        if found.taken_back_at:
            return
        if later := _later_import(connection, number):
            detail = f"Import {later} has changed some of the same requests since. Take that one back first."
            raise Problem(409, detail, "import_id")
        ledger, own = Ledger(Origin(found.source, caller.name)), import_changes.c.import_number == number
        changed = STORED.join(import_changes, import_changes.c.report == reports.c.number).where(own)
        kept = import_changes.c.before, import_changes.c.photo_key.label("photo_before")
        for row in connection.execute(changed.add_columns(*kept)):
            ledger.change(row._asdict(), {it: old for it, old in _restored(row).items() if old != getattr(row, it)})
        touched = requests.c.report.in_(sql.select(import_changes.c.report).where(own))
        connection.execute(requests.update().where(touched).values(updated_at=None))
        connection.execute(import_changes.delete().where(own))
        marked = {"taken_back_at": ledger.now, "taken_back_by": caller.name}
        connection.execute(imports.update().where(imports.c.number == number).values(marked))
        done = ActionTaken(actor=caller.name, action="import_taken_back", subject_id=f"i-{number}")
        logged = events.append(connection, [*ledger.write(connection), done], background=True)
    context.bus.publish(logged)


def _later_import(connection: Connection, number: int) -> int | None:
    own, later = import_changes.alias(), import_changes.alias()
    both = sql.select(sql.func.max(later.c.import_number)).join(own, own.c.report == later.c.report)
    found: int | None = connection.scalar(both.where(own.c.import_number == number, later.c.import_number > number))
    return found


def _restored(row: Record) -> Columns:
    if row.before is None:
        return {"withdrawn": True}
    times = {name: row.before[name] and datetime.fromisoformat(row.before[name]) for name in (*TIMES, "closed_at")}
    stays = (*(POSITION if row.placed else ()), *(PHOTO if row.erased_at else ()))
    before = {"geocoded": None} | row.before | times | {"photo_key": row.photo_before}
    return {name: value for name, value in before.items() if name not in stays}
