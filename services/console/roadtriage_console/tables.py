"""The tables that console writes."""

from sqlalchemy import JSON, Double, Table, Text

from roadtriage_core.database.columns import UtcTime, key, metadata, optional, required

accounts = Table(
    "accounts",
    metadata,
    key("name", Text),
    required("scopes", JSON),
    required("password_hash", Text),
    required("created_at", UtcTime),
)


retention_policies = Table(  # The last one is in force. Without one, nothing is removed.
    "retention_policies",
    metadata,
    key("version"),
    required("at", UtcTime),
    required("actor", Text),
    required("days", JSON),
)


legal_holds = Table(  # Either of a defect, or of a place.
    "legal_holds",
    metadata,
    key("id", Text),
    required("reason", Text),
    optional("defect_id", Text),
    required("lat", Double),
    required("lon", Double),
    optional("radius_m", Double),
    required("created_at", UtcTime),
    required("created_by", Text),
)
