"""Crews, severities, residents who join a defect or dispute a repair, and their mail."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("defects", sa.Column("severity", sa.Text()))
    op.add_column("defects", sa.Column("deadline_at", sa.DateTime()))
    op.add_column("reports", sa.Column("same_as", sa.Text()))
    op.add_column("reports", sa.Column("disputes", NUMBER))
    op.create_index("ix_reports_disputes", "reports", ["disputes"])
    op.add_column("reporters", sa.Column("language", sa.Text()))
    op.add_column("reporters", sa.Column("link_token", sa.Text()))
    op.add_column("updates", sa.Column("reason", sa.Text()))
    op.create_table(
        "crews",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("description", sa.JSON(), nullable=False),
    )
    op.create_table(
        "mail_subscriptions",
        sa.Column("report", NUMBER, primary_key=True, autoincrement=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("address_digest", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
    op.create_index("ix_mail_subscriptions_token", "mail_subscriptions", ["token"], unique=True)
    op.create_index("ix_mail_subscriptions_address_digest", "mail_subscriptions", ["address_digest"])
    op.create_table(
        "outbox",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("report", NUMBER, nullable=False),
        sa.Column("update_number", NUMBER),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
    )
