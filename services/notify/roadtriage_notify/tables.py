"""The tables that notify writes."""

from sqlalchemy import JSON, Boolean, Integer, Table, Text

from roadtriage_core.database.columns import Number, UtcTime, key, metadata, optional, required

updates = Table(  # Each change in what a reporter is told.
    "updates",
    metadata,
    key("number"),
    required("report", Number, index=True),
    required("at", UtcTime, index=True),
    required("stage", Text),
)


webhooks = Table(
    "webhooks",
    metadata,
    key("id", Text),
    required("url", Text),
    required("secret", Text),
    required("types", JSON),
    required("created_at", UtcTime),
    required("paused", Boolean),
    required("cursor", Number),  # The last event that it has had or does not want.
    required("due_at", UtcTime),  # When its backoff, or the lease of the replica that is delivering, ends.
    optional("lease", Text),
    required("failures", Integer),  # In a row.
    optional("last_error", Text),
    optional("last_delivered_at", UtcTime),
)
