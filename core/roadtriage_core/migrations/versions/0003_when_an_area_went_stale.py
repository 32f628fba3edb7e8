"""When an area went stale."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("stale_areas", sa.Column("since", sa.DateTime(), nullable=True))
