"""The condition of street segments, and what it needs to know of a survey's frames."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("reports", sa.Column("mount", sa.JSON(none_as_null=True)))
    op.add_column("surveys", sa.Column("mount", sa.JSON(none_as_null=True)))
    op.add_column("segmentations", sa.Column("brightness", sa.Double()))
    op.create_table(
        "segment_surveys",
        sa.Column("segment_id", sa.Text(), primary_key=True),
        sa.Column("survey", sa.Text(), primary_key=True),
        sa.Column("surveyed_at", sa.DateTime(), nullable=False),
        sa.Column("condition", sa.Double()),
        sa.Column("coverage", sa.Double(), nullable=False),
        sa.Column("report_ids", sa.JSON(), nullable=False),
    )
    op.create_index("ix_segment_surveys_survey", "segment_surveys", ["survey"])
    op.create_table(
        "stale_surveys",
        sa.Column("survey", sa.Text(), primary_key=True),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
    )
