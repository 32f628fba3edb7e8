"""The streets and districts for a page that has no server to ask for tiles."""

from typing import Any

import numpy as np

from roadtriage_contracts.city import CityMap
from roadtriage_core.arrays import Floats

MAX_SEGMENTS = 40_000
NEAR_DEFECTS_M = 300.0
TOLERANCE_DEG = 2e-5


def base_map(city: CityMap, defects_lat_lon: Floats) -> dict[str, Any] | None:
    """Rows of a name, a level and the points. Of a large city it has the streets near defects, and the main roads."""
    streets, districts = city.streets, city.districts
    if not (streets or districts):
        return None
    import shapely

    drawn: dict[str, Any] = {"streets": [], "districts": []}
    if streets:
        points = shapely.points(streets.to_xy_m(np.unique(defects_lat_lon.round(3), axis=0)))
        order = streets.importance.copy()
        order[streets.tree.query(points, "dwithin", NEAR_DEFECTS_M)[1]] += 0.9
        segments = np.sort(np.argsort(-order)[:MAX_SEGMENTS]).tolist()
        drawn["streets"] = [(streets.name_of(at), int(streets.level[at]), streets.coordinates(at)) for at in segments]
    if districts:
        edges, owners = shapely.get_parts(shapely.simplify(districts.edges, TOLERANCE_DEG), return_index=True)
        points = (shapely.get_coordinates(edge).round(6).tolist() for edge in edges)
        drawn["districts"] = [(districts.names[at], 0, line) for at, line in zip(owners, points, strict=True)]
    return drawn
