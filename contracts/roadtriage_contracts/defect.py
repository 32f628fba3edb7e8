"""A defect's one shape. REST gives it as it is, and the exports, gRPC and the events take their fields from it."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from roadtriage.v1 import events_pb2
from roadtriage.v1.common_pb2 import Position
from roadtriage_core.damage import Damage, Severity, State


class Defect(BaseModel, from_attributes=True):
    """Tables have their columns in this order, so a new field goes last."""

    id: str
    damage_class: Damage
    state: State
    verified: bool = Field(description="False while only a person's word supports it.")
    confidence: float | None = Field(description="That of its best detection.")
    score: float | None
    length_m: float | None
    area_m2: float | None
    cluster_id: str | None
    rank_in_cluster: int | None
    first_reported_at: datetime
    closed_at: datetime | None
    lat: float
    lon: float
    report_count: int
    last_seen_at: datetime
    merged_into: str | None
    recurrence_of: str | None
    street: str | None = Field(description="As the city's file names it. Null far from any street.")
    segment_id: str | None
    address: str | None = Field(description='As "near 120 Elm St", or "Elm St between Oak St and Pine St".')
    district: str | None
    severity: Severity | None = Field(description="As an inspector has set it.")
    deadline_at: datetime | None = Field(description="A deadline of its own, in place of the policy's.")


_IN_MESSAGES = [name for name in Defect.model_fields if name in events_pb2.Defect.DESCRIPTOR.fields_by_name]


def defect_message(row: Mapping[Any, Any]) -> events_pb2.Defect:
    position = Position(lat=row["lat"], lon=row["lon"])
    return events_pb2.Defect(position=position, **{name: row[name] for name in _IN_MESSAGES})
