"""The policy in force, which prioritise scores by and the console shows."""

from datetime import datetime, timedelta

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.planning_pb2 import Policy
from roadtriage_contracts.views.prioritise import policies
from roadtriage_core.damage import Damage
from roadtriage_core.database import Record
from roadtriage_core.settings import Settings

MAX_UPLIFT = 2.0
ROAD_RADIUS_M = 25.0
ACCIDENT_RADIUS_M = 50.0
DEADLINE_DAYS = {Damage.POTHOLE: 30}
MAX_CLASSES, MAX_CLASS_CHARS = 200, 60
LATEST = sql.select(policies).order_by(policies.c.version.desc()).limit(1)


def road_class(text: str) -> str:
    """A slip road counts as the road that it leads to."""
    return "_".join(text.lower().split())[:MAX_CLASS_CHARS].removesuffix("_link")


def default_policy(settings: Settings) -> Policy:
    """No uplifts, so that a score is its class weight alone."""
    return Policy(
        weights={str(damage): weight for damage, weight in settings.weights.items()},
        max_uplift=MAX_UPLIFT,
        road_radius_m=ROAD_RADIUS_M,
        accident_radius_m=ACCIDENT_RADIUS_M,
        deadline_days={str(damage): days for damage, days in DEADLINE_DAYS.items()},
    )


def current_policy(connection: Connection, settings: Settings) -> Policy:
    row = connection.execute(LATEST).first()
    return Policy.FromString(row.body) if row and row.body else default_policy(settings)


def due_at(policy: Policy, defect: Record) -> datetime | None:
    days = policy.deadline_days.get(defect.damage_class)
    due: datetime | None = defect.deadline_at or (None if days is None else defect.first_reported_at + timedelta(days))
    return due
