"""What the uploaded layers say about a position: the road that it is on, and the accidents near it."""

from typing import TYPE_CHECKING

import numpy as np

from roadtriage_contracts.layers import Arrays
from roadtriage_core.arrays import Floats

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network


def nearest_roads(roads: "Network", lat_lon: Floats, radius_m: float) -> tuple[list[str], list[float]]:
    """The class and the daily vehicles of each point's nearest road; "" and 0 where none is within the radius."""
    segments = roads.nearest(roads.to_xy_m(lat_lon), radius_m).segment
    classes = [roads.road_classes[at] if at >= 0 else "" for at in segments.tolist()]
    return classes, np.where(segments >= 0, roads.vehicles_per_day[segments], 0.0).tolist()


class Accidents:
    def __init__(self, layer: Arrays) -> None:
        from scipy.spatial import KDTree

        self._points = KDTree(layer["xyz_m"])

    def count(self, xyz_m: Floats, radius_m: float) -> list[int]:
        counts: list[int] = self._points.query_ball_point(xyz_m, radius_m, return_length=True).tolist()
        return counts
