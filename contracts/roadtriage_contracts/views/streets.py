"""What others may read of streets."""

from sqlalchemy import JSON, Integer, Text

from roadtriage_core.database.columns import UtcTime, key, optional, required, view

layers = view(
    "layers",
    key("kind", Text),
    required("store_key", Text),
    required("name", Text),
    required("feature_count", Integer),
    required("skipped_count", Integer),
    required("road_classes", JSON),
    optional("reading", JSON(none_as_null=True)),  # Its `bounds` and `credit`, and how its fields were read.
    required("uploaded_at", UtcTime),
    required("uploaded_by", Text),
)
