"""The tables that the plumbing of every service needs."""

from sqlalchemy import JSON, Table, Text

from roadtriage_core.database.columns import UtcTime, key, metadata, optional, required

attempts = Table(  # What the rate limits count. Each service that answers HTTP writes its own rows.
    "attempts",
    metadata,
    key("id", Text),
    required("client", Text, index=True),  # A digest of the address and of what it tried.
    required("expires_at", UtcTime, index=True),
)

key_uses = Table("key_uses", metadata, key("id", Text), required("at", UtcTime))  # By whichever service was called.

# The console alone writes these two.
credentials = Table(  # API keys, sessions and one-time sign-in links.
    "credentials",
    metadata,
    key("id", Text),
    required("digest", Text, unique=True),  # The token itself is never stored.
    required("kind", Text),
    required("name", Text),
    required("scopes", JSON),
    optional("parent", Text),  # The key that a session was opened with, whose revocation ends it.
    required("created_at", UtcTime),
    optional("expires_at", UtcTime),
)

city = Table("city", metadata, key("name", Text), required("value", Text))  # What an administrator has said of it.
