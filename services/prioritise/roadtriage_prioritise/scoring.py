"""Priority: a sum over distinct defects, so that ten reports of one pothole count once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from roadtriage.v1.planning_pb2 import Policy
from roadtriage_core.arrays import Floats
from roadtriage_core.damage import Severity
from roadtriage_core.geo import to_metres
from roadtriage_prioritise.surroundings import Accidents, nearest_roads

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network

DECIMALS = 6  # Equal sums must tie exactly, whatever the order of adding.
SEVERITY_UPLIFTS: dict[str, float] = {Severity.LOW: -0.5, Severity.HIGH: 2.0}
EMERGENCY_FACTOR = 10_000  # Times the greatest weight, which is more than any cluster adds up to.
Terms = dict[str, float]


@dataclass(frozen=True)
class Scorer:
    policy: Policy
    today: date
    roads: "Network | None"
    accidents: Accidents | None

    def terms(
        self,
        classes: Sequence[str],
        lat_lon: Floats,
        first_reported_at: Sequence[datetime],
        severities: Sequence[str | None],
    ) -> list[Terms]:
        """For each defect: its weight under the name of its class, and what each uplift adds to that."""
        weights = dict(self.policy.weights)
        each = [{name: weights[name]} for name in classes]
        for terms, severity in zip(each, severities, strict=True):
            if severity == Severity.EMERGENCY:
                terms[severity] = EMERGENCY_FACTOR * (max(weights.values()) or 1)
        by_severity = {"severity": [SEVERITY_UPLIFTS.get(severity or "", 0) for severity in severities]}
        for name, uplifts in (self._uplifts(lat_lon, first_reported_at) | by_severity).items():
            for terms, damage_class, uplift in zip(each, classes, uplifts, strict=True):
                if value := round(weights[damage_class] * uplift, DECIMALS):
                    terms[name] = value
        return each

    def _uplifts(self, lat_lon: Floats, first_reported_at: Sequence[datetime]) -> dict[str, list[float]]:
        def capped(rate: float, amounts: Iterable[float]) -> list[float]:
            return [min(rate * amount, policy.max_uplift) for amount in amounts]

        policy, uplifts = self.policy, {}
        if self.roads:
            road_classes, vehicles = nearest_roads(self.roads, lat_lon, policy.road_radius_m)
            uplifts["road_class"] = [policy.road_class_uplifts.get(name, 0.0) for name in road_classes]
            uplifts["traffic"] = capped(policy.uplift_per_10k_vehicles / 10_000, vehicles)
        if self.accidents:
            counts = self.accidents.count(to_metres(lat_lon), policy.accident_radius_m)
            uplifts["accidents"] = capped(policy.uplift_per_accident, counts)
        if policy.uplift_per_30_days:
            days = (max((self.today - time.date()).days, 0) for time in first_reported_at)
            uplifts["age"] = capped(policy.uplift_per_30_days / 30, days)
        return uplifts


def total(values: Iterable[float]) -> float:
    return round(math.fsum(values), DECIMALS)


def cluster_terms(each_defect: Sequence[Terms]) -> list[dict[str, Any]]:
    """Each term with the number of defects that add to it, the largest first."""
    values: defaultdict[str, list[float]] = defaultdict(list)
    for terms in each_defect:
        for name, value in terms.items():
            values[name].append(value)
    summed: list[dict[str, Any]] = [{"name": name, "count": len(v), "value": total(v)} for name, v in values.items()]
    return sorted(summed, key=lambda term: (-term["value"], term["name"]))
