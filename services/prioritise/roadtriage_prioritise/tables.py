"""The tables that prioritise writes."""

from sqlalchemy import JSON, Index, Table, Text

from roadtriage_contracts.views import prioritise as published
from roadtriage_core.database.columns import Number, UtcTime, key, metadata, optional, owned, required

members = owned(published.members, required("cell", Number, index=True))
clusters = owned(
    published.clusters,
    required("cell", Number, index=True),  # That of its middle member.
)

policies = owned(published.policies)

holds = Table(  # The defects that work orders keep out of the ranking, as dispatch last told.
    "holds",
    metadata,
    key("work_order_id", Text),
    key("defect_id", Text),
    optional("decision_id", Text),  # The hold ends once dedupe has recorded this closing.
)

order_revisions = Table("order_revisions", metadata, key("work_order_id", Text), required("revision", Number))

stale_areas = Table(  # Ranges of cells to rank again.
    "stale_areas",
    metadata,
    key("low"),
    key("high"),
    optional("since", UtcTime),  # Null for bulk work: an import, or ranking everything again.
)


ranking_state = Table("ranking_state", metadata, key("name", Text), required("value", JSON))

# In the order of `published.RANK_ORDER`.
Index("ix_clusters_rank", clusters.c.priority.desc(), clusters.c.lat, clusters.c.lon, clusters.c.id)
