"""The event log and the work that it still causes. Every service writes these, through `roadtriage_core.events`."""

from sqlalchemy import Boolean, Integer, LargeBinary, Table, Text

from roadtriage_core.tables.base import UtcTime, key, metadata, optional, required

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

tasks = Table(
    "tasks",
    metadata,
    key("sequence"),
    required("stage", Text),
    required("tries", Integer),
    required("crashes", Integer),
    required("dead", Boolean),
    optional("error", Text),
)
