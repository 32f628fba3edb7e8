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
    optional("reason", Text),  # Where there is more to say than the stage does.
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


mail_subscriptions = Table(
    "mail_subscriptions",
    metadata,
    key("report"),
    required("token", Text, unique=True),  # Only the mailbox gets it, so it proves whose that is.
    required("address_digest", Text, index=True),  # The address itself is ingest's, and goes with an erasure.
    required("state", Text),
    required("created_at", UtcTime),
)


outbox = Table(  # The mail that waits to be sent.
    "outbox",
    metadata,
    key("id", Text),
    required("report", Number),
    optional("update_number", Number),  # Null for the request to confirm the address.
    required("created_at", UtcTime),
    required("due_at", UtcTime),  # When its backoff, or the lease of the replica that is sending it, ends.
    required("tries", Integer),
)
