"""What prioritise writes about work orders and the city's policy."""

from sqlalchemy import JSON, Boolean, Double, Integer, LargeBinary, Table, Text

from roadtriage_core.tables.base import UtcTime, key, metadata, optional, required

policies = Table(  # The last one is in force.
    "policies",
    metadata,
    key("version"),
    required("at", UtcTime),
    required("actor", Text),
    optional("body", LargeBinary),  # A Policy; null for the defaults.
)

layers = Table(
    "layers",
    metadata,
    key("kind", Text),
    required("store_key", Text),
    required("name", Text),
    required("feature_count", Integer),
    required("skipped_count", Integer),
    required("road_classes", JSON),
    required("uploaded_at", UtcTime),
    required("uploaded_by", Text),
)

work_orders = Table(
    "work_orders",
    metadata,
    key("number"),
    required("id", Text, unique=True),
    required("cluster_id", Text, unique=True),  # The cluster ends here, and its id is never used again.
    required("state", Text, index=True),
    required("crew", Text),
    required("priority", Double),
    required("lat", Double),
    required("lon", Double),
    required("defect_count", Integer),
    required("length_m", Double),  # In straight lines from stop to stop.
    required("created_at", UtcTime),
    required("created_by", Text),
    optional("closed_at", UtcTime),
    optional("closed_by", Text),
)

stops = Table(  # Each defect of a work order, as it was when the crew was sent.
    "stops",
    metadata,
    key("work_order_id", Text),
    key("position", Integer),  # In the visiting order, from 1.
    required("defect_id", Text, index=True),
    required("damage_class", Text),
    required("lat", Double),
    required("lon", Double),
    optional("outcome", Text),
    optional("decision_id", Text),  # Of the closing that was sent to dedupe.
    required("holds", Boolean, index=True),  # While the order is open, and then until dedupe has that closing.
)
