"""The tables that ingest writes."""

from sqlalchemy import JSON, Double, Index, Integer, LargeBinary, Table, Text

from roadtriage_contracts.views import ingest as published
from roadtriage_core.database.columns import Number, UtcTime, flag, key, metadata, optional, owned, required

reports = owned(
    published.reports,
    required("digest", Text),  # Of its content, to tell a repeat from another report under the same id.
)

reporters = owned(
    published.reporters,
    optional("request_digest", Text),  # Tells a retry from another report under the same idempotency key.
    optional("notices", JSON),  # Sentences on what could not be used, such as a photo's URL.
)


requests = owned(
    published.requests,
    required("source", Text, index=True),
    optional("updated_at", UtcTime),  # As that system has it.
)


sources = Table(  # The systems that requests come from.
    "sources",
    metadata,
    key("name", Text),
    required("options", JSON),  # How its tables are read.
    flag("open_only"),  # Its last table listed the open requests alone.
    required("stand_in_points", JSON),
    optional("polled_at", UtcTime),
    optional("poll_error", Text),
)


imports = Table(
    "imports",
    metadata,
    key("number"),
    required("at", UtcTime),
    required("actor", Text),
    required("source", Text),
    required("files", JSON),  # The first few names.
    optional("account", JSON(none_as_null=True)),  # What came of it. Null while it runs, and if it was cut off.
    optional("taken_back_at", UtcTime),
    optional("taken_back_by", Text),
)


import_changes = Table(  # What taking an import back restores.
    "import_changes",
    metadata,
    key("import_number"),
    key("report"),
    optional("before", JSON(none_as_null=True)),  # The report's columns. Null if the import brought it.
    optional("photo_key", Text, index=True),  # Its photo before, which stays in the store for that.
    Index(None, "report"),
)


comments = owned(published.comments, required("at", UtcTime), required("text", Text), flag("erased"))


erasures = (
    Table(  # The recent ones, which are checked again so that neither an outage nor a crash leaves one half done.
        "erasures",
        metadata,
        key("report"),
        required("at", UtcTime),
        optional("photo_key", Text),
    )
)


surveys = Table(
    "surveys",
    metadata,
    key("id", Text),
    required("state", Text, index=True),
    required("created_at", UtcTime),
    required("touched_at", UtcTime),  # Whoever works on it keeps this fresh; once it is stale, another may take over.
    optional("worker", Text),
    required("name", Text),
    required("asset", Text),
    required("spacing_m", Double),
    optional("video_start", UtcTime),
    optional("mount", JSON(none_as_null=True)),
    required("track_name", Text),
    optional("track", LargeBinary),  # Dropped, with the video, when the survey ends.
    required("stored_bytes", Number),  # How much of the video the photo store may hold.
    optional("video_digest", Text),
    optional("frames_total", Integer),
    required("frames_done", Integer),
    optional("message", Text),
)
