"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "anchors",
        sa.Column("decision", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("sighting", NUMBER, autoincrement=False, nullable=False),
        sa.Column("side", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("decision", "sighting"),
    )
    op.create_index("ix_anchors_sighting", "anchors", ["sighting"])
    op.create_table(
        "clusters",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("cell", NUMBER, nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("defect_count", sa.Integer(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("outline_lon_lat", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_clusters_cell", "clusters", ["cell"])
    op.create_index("ix_clusters_rank", "clusters", [sa.literal_column("priority DESC"), "lat", "lon", "id"])
    op.create_table(
        "comments",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_comments_report", "comments", ["report"])
    op.create_table(
        "copies",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("original", NUMBER, nullable=False),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_index("ix_copies_original", "copies", ["original"])
    op.create_table(
        "credentials",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_credentials_digest", "credentials", ["digest"], unique=True)
    op.create_table(
        "decisions",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "defects",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("damage_class", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("cube", NUMBER, nullable=False),
        sa.Column("report_count", sa.Integer(), nullable=False),
        sa.Column("first_reported_at", sa.DateTime(), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("merged_into", sa.Text(), nullable=True),
        sa.Column("recurrence_of", sa.Text(), nullable=True),
        sa.Column("length_m", sa.Double(), nullable=True),
        sa.Column("area_m2", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_defects_cube", "defects", ["cube"])
    op.create_index("ix_defects_merged_into", "defects", ["merged_into"])
    op.create_index("ix_defects_state", "defects", ["state"])
    op.create_table(
        "detections",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("damage_class", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("box_xyxy", sa.JSON(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_detections_report", "detections", ["report"])
    op.create_table(
        "erasures",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("photo_key", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_table(
        "events",
        sa.Column("sequence", NUMBER, autoincrement=False, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("background", sa.Boolean(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sequence"),
    )
    op.create_index("ix_events_subject", "events", ["subject"])
    op.create_table(
        "inspections",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("detection_count", sa.Integer(), nullable=False),
        sa.Column("last_index", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_table(
        "layers",
        sa.Column("kind", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("store_key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("feature_count", sa.Integer(), nullable=False),
        sa.Column("skipped_count", sa.Integer(), nullable=False),
        sa.Column("road_classes", sa.JSON(), nullable=False),
        sa.Column("uploaded_at", sa.DateTime(), nullable=False),
        sa.Column("uploaded_by", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("kind"),
    )
    op.create_table(
        "links",
        sa.Column("sighting", NUMBER, autoincrement=False, nullable=False),
        sa.Column("other", NUMBER, autoincrement=False, nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("sighting", "other"),
    )
    op.create_index("ix_links_other", "links", ["other"])
    op.create_table(
        "matches",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("other", NUMBER, autoincrement=False, nullable=False),
        sa.Column("homography", sa.JSON(), nullable=False),
        sa.Column("inliers", sa.Integer(), nullable=False),
        sa.Column("points_xyxy", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("report", "other"),
    )
    op.create_index("ix_matches_other", "matches", ["other"])
    op.create_table(
        "members",
        sa.Column("defect_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("cell", NUMBER, nullable=False),
        sa.Column("cluster_id", sa.Text(), nullable=True),
        sa.Column("rank_in_cluster", sa.Integer(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("terms", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("defect_id"),
    )
    op.create_index("ix_members_cell", "members", ["cell"])
    op.create_index("ix_members_cluster_id", "members", ["cluster_id"])
    op.create_table(
        "placements",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("place", NUMBER, nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_index("ix_placements_place", "placements", ["place"])
    op.create_table(
        "policies",
        sa.Column("version", NUMBER, autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "ranking_state",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "reporters",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.Column("sender", sa.Text(), nullable=True),
        sa.Column("token_hash", sa.Text(), nullable=True),
        sa.Column("request_digest", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("phone", sa.Text(), nullable=True),
        sa.Column("notices", sa.JSON(), nullable=True),
        sa.Column("announced", sa.Text(), nullable=True),
        sa.Column("erased_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_index("ix_reporters_announced", "reporters", ["announced"])
    op.create_index("ix_reporters_token_hash", "reporters", ["token_hash"])
    op.create_table(
        "reports",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("asset", sa.Text(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("taken_at", sa.DateTime(), nullable=True),
        sa.Column("lat", sa.Double(), nullable=True),
        sa.Column("lon", sa.Double(), nullable=True),
        sa.Column("accuracy_m", sa.Double(), nullable=True),
        sa.Column("position_problem", sa.Text(), nullable=True),
        sa.Column("claimed_class", sa.Text(), nullable=True),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("photo_key", sa.Text(), nullable=True),
        sa.Column("width_px", sa.Integer(), nullable=True),
        sa.Column("height_px", sa.Integer(), nullable=True),
        sa.Column("camera", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("survey", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_reports_id", "reports", ["id"], unique=True)
    op.create_index("ix_reports_photo_key", "reports", ["photo_key"])
    op.create_index("ix_reports_received_at", "reports", ["received_at"])
    op.create_index("ix_reports_survey", "reports", ["survey"])
    op.create_table(
        "rulings",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("ruling", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_table(
        "segmentations",
        sa.Column("report", NUMBER, autoincrement=False, nullable=False),
        sa.Column("road_fraction", sa.Double(), nullable=False),
        sa.Column("tile_road_fraction", sa.Double(), nullable=True),
        sa.Column("mask_png", sa.LargeBinary(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("report"),
    )
    op.create_table(
        "sightings",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("report_id", sa.Text(), nullable=False),
        sa.Column("damage_class", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("claim", sa.Text(), nullable=True),
        sa.Column("length_m", sa.Double(), nullable=True),
        sa.Column("area_m2", sa.Double(), nullable=True),
        sa.Column("lineage", NUMBER, nullable=False),
        sa.Column("defect_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_sightings_claim", "sightings", ["claim"])
    op.create_index("ix_sightings_defect_id", "sightings", ["defect_id"])
    op.create_index("ix_sightings_lineage", "sightings", ["lineage"])
    op.create_index("ix_sightings_report", "sightings", ["report"])
    op.create_table(
        "stale_areas",
        sa.Column("low", NUMBER, autoincrement=False, nullable=False),
        sa.Column("high", NUMBER, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("low", "high"),
    )
    op.create_table(
        "stops",
        sa.Column("work_order_id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("defect_id", sa.Text(), nullable=False),
        sa.Column("damage_class", sa.Text(), nullable=False),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("decision_id", sa.Text(), nullable=True),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("work_order_id", "position"),
    )
    op.create_index("ix_stops_defect_id", "stops", ["defect_id"])
    op.create_index("ix_stops_holds", "stops", ["holds"])
    op.create_table(
        "surveys",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("touched_at", sa.DateTime(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("asset", sa.Text(), nullable=False),
        sa.Column("spacing_m", sa.Double(), nullable=False),
        sa.Column("video_start", sa.DateTime(), nullable=True),
        sa.Column("track_name", sa.Text(), nullable=False),
        sa.Column("track", sa.LargeBinary(), nullable=True),
        sa.Column("stored_bytes", NUMBER, nullable=False),
        sa.Column("video_digest", sa.Text(), nullable=True),
        sa.Column("frames_total", sa.Integer(), nullable=True),
        sa.Column("frames_done", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_surveys_state", "surveys", ["state"])
    op.create_table(
        "tasks",
        sa.Column("sequence", NUMBER, autoincrement=False, nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("dead", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("sequence"),
    )
    op.create_table(
        "update_cursor",
        sa.Column("sequence", NUMBER, autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("sequence"),
    )
    op.create_table(
        "updates",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_updates_at", "updates", ["at"])
    op.create_index("ix_updates_report", "updates", ["report"])
    op.create_table(
        "views",
        sa.Column("turn", NUMBER, autoincrement=False, nullable=False),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("cube", NUMBER, nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("turn"),
    )
    op.create_index("ix_views_cube", "views", ["cube"])
    op.create_index("ix_views_report", "views", ["report"], unique=True)
    op.create_table(
        "webhooks",
        sa.Column("id", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("types", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("cursor", NUMBER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("last_delivered_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "work_orders",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("cluster_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("crew", sa.Text(), nullable=False),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("defect_count", sa.Integer(), nullable=False),
        sa.Column("length_m", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("closed_at", sa.DateTime(), nullable=True),
        sa.Column("closed_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_work_orders_cluster_id", "work_orders", ["cluster_id"], unique=True)
    op.create_index("ix_work_orders_id", "work_orders", ["id"], unique=True)
    op.create_index("ix_work_orders_state", "work_orders", ["state"])
