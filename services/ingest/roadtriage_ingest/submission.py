"""What someone handed in, before it is checked and becomes a report."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from roadtriage_core.damage import Damage
from roadtriage_core.geo.camera import Camera
from roadtriage_core.mount import Mount


@dataclass(frozen=True, slots=True)
class Request:
    """What another system's row says beyond the report itself."""

    outcome: str | None = None
    """The state in which that system has closed it; None while it is open."""
    closed_at: datetime | None = None
    updated_at: datetime | None = None
    written_time: datetime | None = None
    """For a row without an id, its time as it would be in UTC: who it is must not depend on the zone's setting."""
    address: str | None = None
    description: str | None = None
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Submission:
    source: str
    """The photo's path as it was given, or a table and a line, such as `requests.csv:12`."""
    photo: Path | bytes | None = None
    sender_id: str | None = None
    lat: float | None = None
    lon: float | None = None
    accuracy_m: float | None = None
    taken_at: datetime | None = None
    """In UTC. For a request, it is the row's own date."""
    claimed: Damage | None = None
    """Set only when a class was given."""
    chose_class: bool = True
    """False if `claimed` is only a default."""
    request: Request | None = None
    """Set for a table's row."""
    other_service: str | None = None
    """The type of a row that is not about the road's surface, and is set aside."""
    error: str | None = None
    """A sentence: why the row or file cannot be read."""
    position_problem: str | None = None
    """A sentence: why the coordinates that were given cannot be used."""
    time_problem: str | None = None
    """A sentence: why the time that was given cannot be used. The report stands without it."""
    camera: Camera | None = None
    """For a frame of a drone's video. A photo's comes from its own tags."""
    mount: Mount | None = None
    """For a frame taken from a vehicle."""
    survey: str | None = None
    """Equal for the frames of one video."""
    stored: bool = False
    """It is the report `sender_id` already, and so its frame was not decoded again."""
    video: Path | None = None
    """A video, which is an `error` to any caller that does not put its frames in its place."""
    address: str | None = None
    """A request has its own."""

    def as_open(self) -> "Submission":
        return replace(self, request=replace(self.request, outcome=None, closed_at=None)) if self.request else self
