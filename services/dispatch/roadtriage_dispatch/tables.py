"""The tables that dispatch writes."""

from sqlalchemy import JSON, Column, Double, Integer, Table, Text

from roadtriage_contracts.views import dispatch as published
from roadtriage_core.database.columns import key, metadata, optional, owned, required

work_orders = owned(published.work_orders, Column("revision", Integer, nullable=False, server_default="0"))
stops = owned(
    published.stops,
    Column("score", Double, nullable=False, server_default="0"),
    optional("request_key", Text),  # With which its outcome was last sent. It outlives a correction.
)

crews = Table("crews", metadata, key("name", Text), required("description", JSON))  # The fields of a `Crew`.
