"""Several subscribers for one event; and dispatch, notify, detect and prioritise keep what they alone need."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

from roadtriage.v1.pipeline_pb2 import ReportsUpdated

revision = "0010"
down_revision = "0009"

REPORTS_PER_EVENT = 2000


def upgrade() -> None:
    _key_tasks_by_stage()
    _announce_what_is_untold()
    op.drop_table("update_cursor")
    op.drop_index("ix_reporters_announced", "reporters")
    op.drop_column("reporters", "announced")
    op.add_column("detections", sa.Column("decided", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE detections SET decided = TRUE WHERE id IN (SELECT sighting FROM decision_sightings)")
    _widen_orders()
    op.create_table(
        "holds",
        sa.Column("work_order_id", sa.Text(), primary_key=True),
        sa.Column("defect_id", sa.Text(), primary_key=True),
        sa.Column("decision_id", sa.Text()),
    )
    op.execute("INSERT INTO holds SELECT work_order_id, defect_id, decision_id FROM stops WHERE holds")
    op.create_table(
        "order_revisions",
        sa.Column("work_order_id", sa.Text(), primary_key=True),
        sa.Column("revision", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
    )


def _key_tasks_by_stage() -> None:
    op.execute("CREATE TABLE old_tasks AS SELECT sequence, stage, tries, crashes, dead, error FROM tasks")
    op.drop_table("tasks")
    op.create_table(
        "tasks",
        sa.Column(
            "sequence", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False
        ),
        sa.Column("stage", sa.Text(), primary_key=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("dead", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text()),
    )
    op.execute("INSERT INTO tasks SELECT * FROM old_tasks")
    op.drop_table("old_tasks")
    op.execute("""
        UPDATE tasks SET stage = 'dispatch'
        WHERE EXISTS (SELECT 1 FROM events WHERE events.sequence = tasks.sequence AND type LIKE '%Requested')
    """)


def _announce_what_is_untold() -> None:
    """The reporters' updates followed the log with a cursor, which may have been behind."""
    connection, schema = op.get_bind(), sa.MetaData()
    events, tasks = (sa.Table(name, schema, autoload_with=connection) for name in ("events", "tasks"))
    last = connection.scalar(sa.select(sa.func.max(events.c.sequence))) or 0
    if last == (connection.scalar(sa.text("SELECT sequence FROM update_cursor")) or 0):
        return
    numbers = connection.scalars(sa.text("SELECT report FROM reporters WHERE channel IS NOT NULL")).all()
    for sequence, start in enumerate(range(0, len(numbers), REPORTS_PER_EVENT), last + 1):
        body = ReportsUpdated(numbers=numbers[start : start + REPORTS_PER_EVENT]).SerializeToString()
        about = {"type": ReportsUpdated.DESCRIPTOR.full_name, "subject": "", "body": body, "background": True}
        connection.execute(
            events.insert(), {"sequence": sequence, "at": datetime.now(UTC).replace(tzinfo=None)} | about
        )
        fresh = {"tries": 0, "crashes": 0, "dead": False}
        connection.execute(tasks.insert(), {"sequence": sequence, "stage": "notify"} | fresh)


def _widen_orders() -> None:
    with op.batch_alter_table("work_orders") as table:
        table.alter_column("cluster_id", existing_type=sa.Text(), nullable=True)
        table.add_column(sa.Column("planned_for", sa.Date()))
        table.add_column(sa.Column("revision", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("stops", sa.Column("score", sa.Double(), nullable=False, server_default="0"))
    op.add_column("stops", sa.Column("done_at", sa.DateTime()))
    for name in ("done_by", "material", "photo_key", "request_key"):
        op.add_column("stops", sa.Column(name, sa.Text()))
    op.create_index("ix_stops_photo_key", "stops", ["photo_key"])
    of_order = "(SELECT {} FROM work_orders WHERE id = work_order_id)".format
    op.execute(f"UPDATE stops SET score = {of_order('priority / defect_count')}")
    done = f"done_at = {of_order('closed_at')}, done_by = {of_order('closed_by')}"
    op.execute(f"UPDATE stops SET {done} WHERE outcome IS NOT NULL")
