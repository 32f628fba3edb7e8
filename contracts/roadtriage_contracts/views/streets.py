"""What others may read of streets."""

from sqlalchemy import JSON, Double, Integer, Text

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

segment_surveys = view(  # What one video, or one day's drone photos, saw of one segment.
    "segment_surveys",
    key("segment_id", Text),
    key("survey", Text),
    required("surveyed_at", UtcTime),
    optional("condition", Double),  # From 0 to 100. Null where too little was seen.
    required("coverage", Double),
    required("report_ids", JSON),  # Its frames, in the order taken.
)
