"""What grouping takes and gives."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_contracts.sighting_ids import index_of


class Sighting(NamedTuple):
    id: int
    report: int
    report_id: str
    damage_class: str
    confidence: float | None
    lat: float
    lon: float
    seen_at: datetime
    claim: str | None
    length_m: float | None = None
    area_m2: float | None = None
    reported_at: datetime | None = None
    """When the city was told, if that is not `seen_at`."""
    request_state: str | None = None
    closed_at: datetime | None = None

    @property
    def name(self) -> tuple[str, int]:
        """Unlike `id`, it does not depend on the order of arrival."""
        return self.report_id, index_of(self.id)


class Link(NamedTuple):
    sighting: int
    other: int
    score: float


@dataclass(frozen=True)
class Decision:
    message: DecisionMade
    sides: dict[int, int]
    """The sightings that it is about; for a split, each with the side that it is on."""

    @property
    def kind(self) -> str:
        return str(self.message.WhichOneof("decision"))

    @property
    def closed_at(self) -> datetime:
        close = self.message.close
        return (close.at if close.HasField("at") else self.message.at).ToDatetime(UTC)


@dataclass(frozen=True)
class Defect:
    id: str
    state: str
    damage_class: str
    confidence: float | None
    lat: float
    lon: float
    closed_at: datetime | None
    follows: str | None
    """The repaired defect that was this same damage."""
    length_m: float | None
    area_m2: float | None
    severity: str | None
    deadline_at: datetime | None
    sightings: list[Sighting]
