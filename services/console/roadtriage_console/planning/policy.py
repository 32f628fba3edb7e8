"""The policy: what the city cares about, how soon, and what it costs."""

from typing import Annotated

from fastapi import APIRouter
from google.protobuf.json_format import MessageToDict, ParseDict
from pydantic import BaseModel, Field, field_validator

from roadtriage.v1 import planning_pb2
from roadtriage_contracts.policy import (
    ACCIDENT_RADIUS_M,
    DEADLINE_DAYS,
    MAX_CLASS_CHARS,
    MAX_CLASSES,
    MAX_UPLIFT,
    ROAD_RADIUS_M,
    current_policy,
    default_policy,
    road_class,
)
from roadtriage_core.damage import Damage
from roadtriage_core.settings import Weight
from roadtriage_core.web import ContextDep, Operator, Reader
from roadtriage_core.web.asking import QUEUED, ask

router = APIRouter(prefix="/api/v1/policy", tags=["planning"])
Uplift = Annotated[float, Field(ge=0, le=100)]
Radius = Annotated[float, Field(ge=1, le=200)]
Cost = Annotated[float, Field(ge=0, le=1e12)]
RoadClass = Annotated[str, Field(min_length=1, max_length=MAX_CLASS_CHARS)]


class Policy(BaseModel, extra="forbid", json_schema_serialization_defaults_required=True):
    """A defect scores its class weight times (1 + its uplifts). What a request leaves out returns to its default."""

    weights: dict[Damage, Weight] = {}
    road_class_uplifts: dict[RoadClass, Annotated[float, Field(ge=-1, le=100)]] = Field({}, max_length=MAX_CLASSES)
    uplift_per_10k_vehicles: Uplift = Field(0, description="For each 10,000 vehicles a day on its road.")
    uplift_per_accident: Uplift = Field(0, description="For each accident within `accident_radius_m`.")
    uplift_per_30_days: Uplift = Field(0, description="For each 30 days since its first report.")
    max_uplift: Uplift = Field(MAX_UPLIFT, description="The most that traffic, accidents and age each add.")
    road_radius_m: Radius = Field(ROAD_RADIUS_M, description="A defect is on the nearest road within this distance.")
    accident_radius_m: Radius = ACCIDENT_RADIUS_M
    deadline_days: dict[Damage, Annotated[int, Field(ge=0, le=36_500)]] = Field(
        DEADLINE_DAYS, description="Counted from the first report. A class that is absent has no deadline."
    )
    unit_costs: dict[Damage, Cost] = Field({}, description="Of repairing one defect, in any one currency.")
    trip_cost: Cost = Field(0, description="Of sending a crew to one cluster.")
    rank_survey_cracks: bool = Field(False, description="Otherwise they only count towards their street's condition.")

    @field_validator("road_class_uplifts")
    @classmethod
    def _as_in_layers(cls, uplifts: dict[str, float]) -> dict[str, float]:
        plain = {road_class(name): uplift for name, uplift in uplifts.items()}
        if "" in plain or len(plain) < len(uplifts):
            raise ValueError("each road class needs a name of its own")
        return plain


def _shown(policy: planning_pb2.Policy) -> Policy:
    return Policy(**MessageToDict(policy, always_print_fields_with_no_presence=True, preserving_proto_field_name=True))


@router.get("")
def get_policy(context: ContextDep, _: Reader) -> Policy:
    with context.database.read() as connection:
        return _shown(current_policy(connection, context.settings))


@router.put("", responses=QUEUED)
def set_policy(context: ContextDep, caller: Operator, wanted: Policy) -> Policy:
    """Ranks everything again, an area at a time, if any score can change."""
    wanted.weights = context.settings.weights | wanted.weights
    policy = ParseDict(wanted.model_dump(mode="json"), planning_pb2.Policy())
    ask(context, planning_pb2.PolicySet(actor=caller.name, policy=policy))
    return wanted


@router.delete("", responses=QUEUED)
def reset_policy(context: ContextDep, caller: Operator) -> Policy:
    ask(context, planning_pb2.PolicySet(actor=caller.name))
    return _shown(default_policy(context.settings))
