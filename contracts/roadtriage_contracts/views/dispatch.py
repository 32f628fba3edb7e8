"""What others may read of dispatch."""

from sqlalchemy import Boolean, Column, Date, Double, Integer, Text

from roadtriage_core.database.columns import UtcTime, key, optional, required, view

work_orders = view(
    "work_orders",
    key("number"),
    required("id", Text, unique=True),
    Column("cluster_id", Text, index=True, unique=True),  # The cluster that it was made from, which ended there.
    required("state", Text, index=True),
    required("crew", Text),
    optional("planned_for", Date),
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

stops = view(  # Each defect of a work order, as it was when it was added.
    "stops",
    key("work_order_id", Text),
    key("position", Integer),  # In the visiting order, from 1.
    required("defect_id", Text, index=True),
    required("damage_class", Text),
    required("lat", Double),
    required("lon", Double),
    optional("outcome", Text),
    optional("done_at", UtcTime),
    optional("done_by", Text),
    optional("material", Text),
    optional("photo_key", Text, index=True),  # What the crew photographed.
    optional("decision_id", Text),  # Of the closing that was sent to dedupe.
    required("holds", Boolean, index=True),  # See `work_orders.HOLDS`.
)
