"""An index of what people did."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    by_people = sa.text("type IN ('roadtriage.v1.DecisionMade', 'roadtriage.v1.ActionTaken')")
    op.create_index("ix_events_by_people", "events", ["sequence"], sqlite_where=by_people, postgresql_where=by_people)
