"""What others may read of prioritise."""

from sqlalchemy import JSON, Double, Integer, LargeBinary, Text

from roadtriage_core.database.columns import UtcTime, key, optional, required, view

members = view(  # The defects that wait for a crew.
    "members",
    key("defect_id", Text),
    optional("cluster_id", Text, index=True),  # Null until its area is clustered again.
    optional("rank_in_cluster", Integer),
    optional("score", Double),
    optional("terms", JSON),  # What the score is the sum of, by name.
)

clusters = view(
    "clusters",
    key("id", Text),
    optional("name", Text),  # The streets that most of its defects are on.
    required("priority", Double),
    required("lat", Double),
    required("lon", Double),
    required("defect_count", Integer),
    required("terms", JSON),  # What the priority is the sum of: {name, count, value} for each term.
    required("outline_lon_lat", JSON),
)

policies = view(  # The last one is in force.
    "policies",
    key("version"),
    required("at", UtcTime),
    required("actor", Text),
    optional("body", LargeBinary),  # A Policy; null for the defaults.
)

# A rank is a place in this order. It is not stored, since one new defect can move every cluster.
RANK_ORDER = (clusters.c.priority.desc(), clusters.c.lat, clusters.c.lon, clusters.c.id)
