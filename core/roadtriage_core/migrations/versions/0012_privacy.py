"""Blurred previews, retention, legal holds, erased comments, and when keys were used."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("reports", sa.Column("kept_preview", sa.Text()))
    op.create_index("ix_reports_kept_preview", "reports", ["kept_preview"])
    op.add_column("comments", sa.Column("erased", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "key_uses", sa.Column("id", sa.Text(), primary_key=True), sa.Column("at", sa.DateTime(), nullable=False)
    )
    op.create_table(
        "retention_policies",
        sa.Column(
            "version", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        ),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("days", sa.JSON(), nullable=False),
    )
    op.create_table(
        "legal_holds",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("defect_id", sa.Text()),
        sa.Column("lat", sa.Double(), nullable=False),
        sa.Column("lon", sa.Double(), nullable=False),
        sa.Column("radius_m", sa.Double()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
    )
    op.create_table(
        "previews",
        sa.Column("photo_key", sa.Text(), primary_key=True),
        sa.Column("model", sa.Text()),
        sa.Column("regions_xyxy", sa.JSON(), nullable=False),
    )
    op.create_index("ix_previews_model", "previews", ["model"])
    _ask_for_blurred_previews()


def _ask_for_blurred_previews() -> None:
    connection, schema = op.get_bind(), sa.MetaData()
    photos = "SELECT photo_key FROM reports UNION SELECT photo_key FROM import_changes"
    op.execute(f"""
        INSERT INTO previews (photo_key, regions_xyxy)
        SELECT photo_key, '[]' FROM ({photos}) AS photos WHERE photo_key IS NOT NULL
    """)
    if not connection.scalar(sa.text("SELECT count(*) FROM previews")):
        return
    events, tasks = (sa.Table(name, schema, autoload_with=connection) for name in ("events", "tasks"))
    sequence = (connection.scalar(sa.select(sa.func.max(events.c.sequence))) or 0) + 1
    about = {"type": "roadtriage.v1.PreviewsDue", "subject": "", "body": b"", "background": True}
    connection.execute(events.insert(), {"sequence": sequence, "at": datetime.now(UTC).replace(tzinfo=None)} | about)
    connection.execute(
        tasks.insert(), {"sequence": sequence, "stage": "preview", "tries": 0, "crashes": 0, "dead": False}
    )
