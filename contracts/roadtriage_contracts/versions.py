"""A defect's or a report's version: the number of the last event about it, a person's decision included."""

import sqlalchemy as sql

from roadtriage_core.bus.tables import events


def version_of(subject_id: sql.ColumnElement[str]) -> sql.Label[int]:
    # Adding 0 keeps a database from walking the whole log backwards by its key, in search of an old defect's event.
    latest = sql.func.coalesce(sql.func.max(events.c.sequence + 0), 0)
    return sql.select(latest).where(events.c.subject == subject_id).scalar_subquery().label("version")
