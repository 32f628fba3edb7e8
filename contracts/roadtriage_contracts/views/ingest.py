"""What others may read of ingest."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Text

from roadtriage_core.database.columns import Number, UtcTime, flag, key, optional, required, view

reports = view(
    "reports",
    key("number"),  # In the order received. Other tables refer to a report by it.
    required("id", Text, unique=True),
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
    optional("kept_preview", Text, index=True),  # The key that its photo had, while the preview outlives the original.
    optional("width_px", Integer),
    optional("height_px", Integer),
    optional("camera", JSON(none_as_null=True)),  # The fields of a `Camera`, for a frame taken from the air.
    optional("mount", JSON(none_as_null=True)),  # The fields of a `Mount`, for a frame taken from a vehicle.
    optional("survey", Text, index=True),  # Equal for the frames of one video.
    optional("reported_at", UtcTime),  # When the city was told, if that was before `received_at`: a row's own date.
    optional("request_state", Text),  # For another system's request: open, or the state in which it was closed there.
    optional("closed_at", UtcTime),  # When it was closed there. A closed request without one has no defect.
    optional("note", Text),  # Why its position is doubtful.
    optional("geocoded", Text),  # For a position that was found from its address, the `Precision` of that.
    optional("same_as", Text),  # The defect that its sender recognised.
    optional("disputes", Number, index=True),  # The report whose repair its sender says has not worked.
    flag("chose_class"),  # Somebody chose `claimed_class`, and it is not just the default.
    flag("placed"),  # An operator gave it its position, which no later row changes.
    flag("withdrawn"),  # The import that brought it was taken back.
    Column("revision", Integer, nullable=False, server_default="0"),  # Rises when its photo must be matched again.
)

reporters = view(  # A row for each report that has words of its own, and for each that was erased.
    "reporters",
    key("report"),
    optional("channel", Text),  # form, rest, grpc or open311. Null for an imported report.
    optional("sender", Text),  # The name of the credential that it came with.
    optional("token_hash", Text, index=True),  # Of the citizen's private link.
    optional("description", Text),
    optional("address", Text),
    optional("name", Text),
    optional("email", Text),
    optional("phone", Text),
    optional("language", Text),  # In which the citizen's form was shown.
    optional("link_token", Text),  # The private link itself, kept only to put it in the mail.
    optional("details", JSON(none_as_null=True)),  # An imported row's other columns, by heading.
    optional("erased_at", UtcTime),
)

requests = view(  # The reports that are rows of another system.
    "requests",
    key("report"),
    required("outside_id", Text, index=True),  # For a row without an id, its digest.
)

comments = view(
    "comments",
    key("id", Text),
    required("report", Number, index=True),
    optional("name", Text),
    optional("email", Text),
)
