"""A city's districts."""

import re
import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import shapely

from roadtriage_core.arrays import Floats

EDGE_DEG = 0.0002  # About 20 m. A city's boundary often runs along the middle of a street.


@dataclass(frozen=True, eq=False)
class Districts:
    names: list[str]
    shapes: Any
    """A polygon in longitude and latitude for each name. Several may have the same name."""
    _searching: threading.Lock = field(default_factory=threading.Lock)

    def at(self, lat_lon: Floats) -> list[str | None]:
        """Where districts overlap, the smallest counts."""
        points = shapely.points(lat_lon[:, ::-1])
        with self._searching:  # A prepared shape builds its index on first use, which is not safe on two threads.
            found = dict(zip(*self._containing(points), strict=True))
        if outside := [index for index in range(len(points)) if index not in found]:
            near, nearest = self._tree.query_nearest(points[outside], EDGE_DEG, all_matches=False).tolist()
            found |= {outside[index]: shape for index, shape in zip(near, nearest, strict=True)}
        return [self.names[found[index]] if index in found else None for index in range(len(points))]

    def _containing(self, points: Any) -> tuple[list[int], list[int]]:
        """Pairs of a point and a shape, the largest shapes first."""
        near, shapes = self._tree.query(points)
        inside = shapely.intersects(self.shapes[shapes], points[near])
        order = (-self._areas[shapes[inside]]).argsort(kind="stable")
        return near[inside][order].tolist(), shapes[inside][order].tolist()

    @cached_property
    def listed(self) -> list[str]:
        """Each name once, with 2 before 10."""
        return sorted(set(self.names), key=lambda name: re.sub(r"\d+", lambda it: it[0].zfill(9), name.casefold()))

    @cached_property
    def edges(self) -> Any:
        return shapely.boundary(self.shapes)

    @cached_property
    def _areas(self) -> Any:
        return shapely.area(self.shapes)

    @cached_property
    def _tree(self) -> Any:
        shapely.prepare(self.shapes)
        return shapely.STRtree(self.shapes)
