"""What ingest writes."""

from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from roadtriage_core.tables.base import UtcTime, key, metadata, optional, required

reports = Table(
    "reports",
    metadata,
    key("number"),  # In the order received. Other tables refer to a report by it.
    required("id", Text, unique=True),
    required("digest", Text),  # Of its content, to tell a repeat from another report under the same id.
    required("source", Text),
    required("asset", Text),
    required("received_at", UtcTime, index=True),
    optional("taken_at", UtcTime),
    optional("lat", Double),
    optional("lon", Double),
    optional("accuracy_m", Double),
    optional("position_problem", Text),  # Null exactly when the position is usable.
    optional("claimed_class", Text),
    required("closed", Boolean),
    optional("photo_key", Text, index=True),
    optional("width_px", Integer),
    optional("height_px", Integer),
    optional("camera", JSON(none_as_null=True)),  # The fields of a `Camera`, for a frame taken from the air.
    optional("survey", Text, index=True),  # Equal for the frames of one video.
)
