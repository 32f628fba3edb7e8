"""What every format is read into."""

from dataclasses import dataclass, field
from typing import Any

from roadtriage_core.errors import UserError

MAX_FEATURES = 1_000_000
MAX_POINTS = 5_000_000
# A pavement is often nearer to a photographer than the middle of the road is.
NOT_FOR_VEHICLES = frozenset(
    {"footway", "path", "steps", "cycleway", "bridleway", "pedestrian", "corridor", "platform", "proposed"}
)


@dataclass(frozen=True)
class Features:
    shapes: Any
    """An array of Shapely's shapes in longitude and latitude, with None for those that cannot be read."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The fields that may have a role, as text."""
    headings: list[str] = field(default_factory=list)
    """All of the file's fields."""
    in_feet: bool = False
    houses: list[tuple[str, int, float, float]] = field(default_factory=list)
    """Each as its street's name, its number, its longitude and its latitude."""
    credit: str | None = None


def check_size(feature_count: int, point_count: int = 0) -> None:
    for count, limit, what in ((feature_count, MAX_FEATURES, "features"), (point_count, MAX_POINTS, "points")):
        if count > limit:
            raise UserError(f"The file has more than the limit of {limit:,} {what}; cut it to your area.")
