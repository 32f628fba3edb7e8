"""The tables that console writes."""

from sqlalchemy import JSON, Table, Text

from roadtriage_core.database.columns import UtcTime, key, metadata, required

accounts = Table(
    "accounts",
    metadata,
    key("name", Text),
    required("scopes", JSON),
    required("password_hash", Text),
    required("created_at", UtcTime),
)
