"""A stored cluster as the public message that describes it."""

from collections.abc import Mapping
from typing import Any

from roadtriage.v1.common_pb2 import Position
from roadtriage.v1.events_pb2 import ClusterScore


def cluster_message(row: Mapping[Any, Any]) -> ClusterScore:
    centre = Position(lat=row["lat"], lon=row["lon"])
    return ClusterScore(
        id=row["id"], name=row["name"], priority=row["priority"], centre=centre, defect_count=row["defect_count"]
    )
