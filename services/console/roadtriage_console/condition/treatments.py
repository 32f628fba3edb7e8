"""What can be done to a street in each condition, and what it costs."""

from itertools import combinations
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from roadtriage_contracts.policy import MAX_CLASSES, road_class
from roadtriage_core.text import Line

Condition = Annotated[float, Field(ge=0, le=100)]
Width = Annotated[float, Field(ge=1, le=60)]


class Treatment(BaseModel, extra="forbid"):
    name: Line = Field(min_length=1)
    condition_from: Condition
    condition_below: Condition
    condition_after: Condition
    cost_per_m2: float = Field(gt=0, le=1e9)


def _usual(name: str, *numbers: float) -> Treatment:
    return Treatment.model_validate(dict(zip(Treatment.model_fields, (name, *numbers), strict=True)))


class Rules(BaseModel, extra="forbid", json_schema_serialization_defaults_required=True):
    treatments: list[Treatment] = Field(
        [
            _usual("seal", 70, 85, 90, 5),
            _usual("patch", 55, 70, 80, 12),
            _usual("overlay", 30, 55, 95, 30),
            _usual("rebuild", 0, 30, 100, 110),
        ],
        min_length=1,
        max_length=20,
    )
    width_m: Width = Field(8, description="Where neither the file nor `widths_m` gives one.")
    widths_m: dict[Line, Width] = Field(
        {"primary": 12, "arterial": 12, "secondary": 10, "collector": 10, "service": 5}, max_length=MAX_CLASSES
    )
    class_weights: dict[Line, Annotated[float, Field(ge=0, le=100)]] = Field(
        {"primary": 2, "arterial": 2, "secondary": 1.5, "collector": 1.5, "service": 0.5},
        max_length=MAX_CLASSES,
        description="By road class. Any other weighs 1.",
    )
    uplift_per_recurrence: float = Field(0.25, ge=0, le=10, description="For each pothole that has come back there.")

    @field_validator("treatments")
    @classmethod
    def _one_for_each_condition(cls, treatments: list[Treatment]) -> list[Treatment]:
        for it in treatments:
            if not it.condition_from < it.condition_below <= it.condition_after:
                raise ValueError(f"The range of {it.name} must rise, and end no higher than the condition after it.")
        for one, other in combinations(treatments, 2):
            if max(one.condition_from, other.condition_from) < min(one.condition_below, other.condition_below):
                raise ValueError(f"The ranges of {one.name} and {other.name} overlap.")
        return treatments

    @field_validator("widths_m", "class_weights")
    @classmethod
    def _as_in_layers(cls, by_class: dict[str, float]) -> dict[str, float]:
        return {road_class(name): value for name, value in by_class.items()}

    def treatment(self, condition: float) -> Treatment | None:
        return next((it for it in self.treatments if it.condition_from <= condition < it.condition_below), None)
