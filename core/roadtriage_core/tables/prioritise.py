"""What prioritise writes."""

from sqlalchemy import JSON, Double, Index, Integer, Table, Text

from roadtriage_core.tables.base import Number, UtcTime, key, metadata, optional, required

members = Table(  # The defects that wait for a crew.
    "members",
    metadata,
    key("defect_id", Text),
    required("cell", Number, index=True),
    optional("cluster_id", Text, index=True),  # Null until its area is clustered again.
    optional("rank_in_cluster", Integer),
    optional("score", Double),
    optional("terms", JSON),  # What the score is the sum of, by name.
)

clusters = Table(
    "clusters",
    metadata,
    key("id", Text),
    required("cell", Number, index=True),  # That of its middle member.
    required("priority", Double),
    required("lat", Double),
    required("lon", Double),
    required("defect_count", Integer),
    required("terms", JSON),  # What the priority is the sum of: {name, count, value} for each term.
    required("outline_lon_lat", JSON),
)

# A rank is a place in this order. It is not stored, since one new defect can move every cluster.
RANK_ORDER = (clusters.c.priority.desc(), clusters.c.lat, clusters.c.lon, clusters.c.id)
Index("ix_clusters_rank", *RANK_ORDER)

stale_areas = Table(  # Ranges of cells to rank again.
    "stale_areas",
    metadata,
    key("low"),
    key("high"),
    optional("since", UtcTime),  # Null for bulk work: an import, or ranking everything again.
)

ranking_state = Table("ranking_state", metadata, key("name", Text), required("value", JSON))
