"""The event log and the work that it still causes. Every service writes these, through `roadtriage_core.bus.events`."""

from sqlalchemy import Boolean, Index, Integer, LargeBinary, Table, Text, text

from roadtriage_core.database.columns import UtcTime, key, metadata, optional, required

events = Table(
    "events",
    metadata,
    key("sequence"),  # In order of commit and without gaps, so it serves as a cursor.
    required("type", Text),
    required("subject", Text, index=True),  # The id of the report or defect that it is about, if any.
    required("at", UtcTime),
    required("background", Boolean),
    required("body", LargeBinary),
)

# Spelt out, since a database uses a partial index only for a query that has the same constants.
BY_PEOPLE = text("type IN ('roadtriage.v1.DecisionMade', 'roadtriage.v1.ActionTaken')")
Index("ix_events_by_people", events.c.sequence, sqlite_where=BY_PEOPLE, postgresql_where=BY_PEOPLE)

tasks = Table(
    "tasks",
    metadata,
    key("sequence"),
    key("stage", Text),
    required("tries", Integer),
    required("crashes", Integer),
    required("dead", Boolean),
    optional("error", Text),
)
