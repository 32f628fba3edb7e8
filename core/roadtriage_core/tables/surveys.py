"""What ingest writes about uploaded videos."""

from sqlalchemy import Double, Integer, LargeBinary, Table, Text

from roadtriage_core.tables.base import Number, UtcTime, key, metadata, optional, required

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
    required("track_name", Text),
    optional("track", LargeBinary),  # Dropped, with the video, when the survey ends.
    required("stored_bytes", Number),  # How much of the video the photo store may hold.
    optional("video_digest", Text),
    optional("frames_total", Integer),
    required("frames_done", Integer),
    optional("message", Text),
)
