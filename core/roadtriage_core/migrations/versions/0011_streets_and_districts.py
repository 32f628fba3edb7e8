"""Addresses and districts, and how each layer was read."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for name in ("street", "segment_id", "address", "district"):
        op.add_column("defects", sa.Column(name, sa.Text()))
    for name in ("segment_id", "district"):
        op.create_index(f"ix_defects_{name}", "defects", [name])
    op.add_column("clusters", sa.Column("name", sa.Text()))
    op.add_column("reports", sa.Column("geocoded", sa.Text()))
    op.add_column("layers", sa.Column("reading", sa.JSON(none_as_null=True)))
    op.execute("""
        UPDATE tasks SET stage = 'layers'
        WHERE EXISTS (SELECT 1 FROM events WHERE events.sequence = tasks.sequence AND type = 'roadtriage.v1.LayerSet')
    """)
