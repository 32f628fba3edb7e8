"""Priority: a sum over distinct defects, so that ten reports of one pothole count once."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from roadtriage_core.damage import Damage
from roadtriage_core.database import Record

DECIMALS = 6  # Equal sums must tie exactly, whatever the order of adding.


def defect_terms(defect: Record, weights: Mapping[Damage, float]) -> dict[str, float]:
    return {defect.damage_class: weights[defect.damage_class]}


def total(values: Any) -> float:
    return round(math.fsum(values), DECIMALS)


def cluster_terms(each_defect: Sequence[Mapping[str, float]]) -> list[dict[str, Any]]:
    """Each term with the number of defects that add to it, the largest first."""
    values: defaultdict[str, list[float]] = defaultdict(list)
    for terms in each_defect:
        for name, value in terms.items():
            values[name].append(value)
    summed: list[dict[str, Any]] = [{"name": name, "count": len(v), "value": total(v)} for name, v in values.items()]
    return sorted(summed, key=lambda term: (-term["value"], term["name"]))
