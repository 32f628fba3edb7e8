"""How far it is from one point to another, along the streets where they are known."""

from typing import TYPE_CHECKING

import numpy as np

from roadtriage_core import geo
from roadtriage_core.arrays import Floats, Ints

if TYPE_CHECKING:
    from roadtriage_core.geo.network import Network

DETOUR = 1.3  # A drive in a town is about this much longer than the straight line.
REACH_M = 100.0
NODE_VISITS = 30_000_000  # What one plan may spend on searching. In a large city, the long trips are then estimated.
SOURCES_AT_ONCE = 32


def distances_m(streets: "Network | None", lat_lon: Floats) -> Floats:
    """Between each two points. One-way streets count both ways."""
    from scipy.spatial.distance import cdist

    xyz_m = geo.to_metres(lat_lon)
    estimated_m: Floats = DETOUR * cdist(xyz_m, xyz_m)
    if streets is None:
        return estimated_m
    segments, along_m = streets.snap(streets.to_xy_m(lat_lon), REACH_M)
    if not len(near := np.flatnonzero(segments >= 0)):
        return estimated_m
    found_m = estimated_m.copy()
    found_m[np.ix_(near, near)] = _along(streets, segments[near], along_m[near], estimated_m[np.ix_(near, near)])
    return found_m


def _along(streets: "Network", segments: Ints, along_m: Floats, estimated_m: Floats) -> Floats:
    from scipy.sparse.csgraph import dijkstra

    to_ends_m = np.column_stack([along_m, streets.length_m[segments] - along_m])
    nodes, which = np.unique(streets.nodes[segments], return_inverse=True)
    ends, node_count = which.reshape(-1, 2), streets.graph.shape[0]
    affordable = NODE_VISITS / (len(nodes) * node_count)
    span_m = float(np.linalg.norm(np.ptp(streets.to_xy_m(streets.usual_bounds[:, ::-1]), axis=0)))
    limit_m = np.inf if affordable >= 1 else span_m * np.sqrt(affordable) / 2
    parts = (nodes[start : start + SOURCES_AT_ONCE] for start in range(0, len(nodes), SOURCES_AT_ONCE))
    between_m = np.vstack([dijkstra(streets.graph, indices=part, limit=limit_m)[:, nodes] for part in parts])
    found_m = np.where(segments[:, None] == segments, np.abs(along_m[:, None] - along_m), np.inf)
    for one, other in np.ndindex(2, 2):
        by_these_m = to_ends_m[:, one, None] + between_m[np.ix_(ends[:, one], ends[:, other])] + to_ends_m[:, other]
        found_m = np.minimum(found_m, by_these_m)
    joined = (part := streets.components[streets.nodes[segments, 0]])[:, None] == part
    return np.where(np.isfinite(found_m), found_m, np.where(joined, np.maximum(estimated_m, limit_m), estimated_m))
