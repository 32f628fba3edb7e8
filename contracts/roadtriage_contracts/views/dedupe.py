"""What others may read of dedupe."""

from sqlalchemy import JSON, Boolean, Double, Integer, LargeBinary, Text

from roadtriage_core.database.columns import Number, UtcTime, flag, key, optional, required, view

placements = view(
    "placements",
    key("report"),
    required("place", Number, index=True),  # The first report of its place.
    required("settled", Boolean),  # False while its photo waits to be compared with others.
    optional("located_by", Number),  # For a photo without a usable position, the matched report that lends it one.
)

matches = view(
    "matches",
    key("report"),
    key("other"),
    required("homography", JSON),  # From report to other, in shares of each photo.
    required("inliers", Integer),
    required("points_xyxy", JSON),
)

copies = view(  # The same picture, sent before from another place.
    "copies",
    key("report"),
    required("original", Number, index=True),
)

sightings = view(
    "sightings",
    key("id"),
    required("report", Number, index=True),
    required("report_id", Text),
    required("damage_class", Text),
    optional("confidence", Double),  # Null for a claim.
    required("lat", Double),
    required("lon", Double),
    required("seen_at", UtcTime),  # `reported_at`, unless the time of the photo is known to be true.
    optional("claim", Text, index=True),  # Equal for claims of one class at one coordinate.
    optional("length_m", Double),  # A sighting has one of these exactly when a drone has measured it.
    optional("area_m2", Double),
    optional("reported_at", UtcTime),
    optional("request_state", Text),  # With `closed_at`, as the report has them.
    optional("closed_at", UtcTime),
    required("defect_id", Text, index=True),
)

defects = view(
    "defects",
    key("id", Text),
    required("state", Text, index=True),
    required("damage_class", Text),
    optional("confidence", Double),  # Null while it is unverified.
    required("lat", Double),
    required("lon", Double),
    required("cube", Number, index=True),
    required("report_count", Integer),
    required("first_reported_at", UtcTime),
    required("last_seen_at", UtcTime),
    optional("closed_at", UtcTime),
    optional("merged_into", Text, index=True),  # Always a defect that is not itself merged.
    optional("recurrence_of", Text),
    optional("length_m", Double),  # Known from drone frames only.
    optional("area_m2", Double),
    optional("follows", Text),  # `recurrence_of`, where that is proven to be the same damage and not just near.
    optional("street", Text),
    optional("segment_id", Text, index=True),
    optional("address", Text),
    optional("district", Text, index=True),
    optional("severity", Text),
    optional("deadline_at", UtcTime),
)

decisions = view(
    "decisions",
    key("id", Text),
    required("at", UtcTime),
    required("body", LargeBinary),  # A DecisionMade.
    optional("report", Number, index=True),  # For a decision about a report: a ruling, or its boxes.
    flag("undone"),  # It then has no decision_sightings.
)

decision_sightings = view(  # A decision holds to the sightings that the person saw, since defect ids come and go.
    "decision_sightings",
    key("decision", Text),
    key("sighting"),
    required("side", Integer),  # 0 or 1 for the two sides of a split, or else DISMISSED or JOINED.
)

rulings = view(
    "rulings",
    key("report"),
    required("ruling", Text),
    required("at", UtcTime),
    optional("damage_class", Text),  # What a rescued photo shows, if it claims nothing.
)

labellings = view(  # The photos whose boxes a person has corrected.
    "labellings",
    key("report"),
    optional("box_count", Integer),  # Null once the detector's boxes count again.
    required("complete", Boolean),  # The photo shows no other damage.
    required("last_index", Integer),  # The highest given to a new box, since an id is never used again.
    required("at", UtcTime),
)

labelled_boxes = view(
    "labelled_boxes",
    key("id"),  # A box that began as a detection keeps that one's id, and with it its defect.
    required("report", Number, index=True),
    required("damage_class", Text),
    required("confidence", Double),
    required("box_xyxy", JSON),
    required("drawn", Boolean),
)

DISMISSED, JOINED = -1, 2
