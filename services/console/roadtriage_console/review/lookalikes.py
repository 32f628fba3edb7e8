"""Open defects that may be one. Nearness alone never merges them, so a person is asked."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import sqlalchemy as sql
from scipy.spatial import KDTree
from sqlalchemy import Connection

from roadtriage_console.reading.recent import until_changed
from roadtriage_core import geo
from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.damage import Damage, State
from roadtriage_core.tables.dedupe import anchors, defects, sightings

NEAR_M = 15  # About the error between two phones' fixes in a street.
MAX_NEIGHBOURS = 12  # So that a heap of defects at one address gives pairs in proportion, and not its square.


class Lookalikes(NamedTuple):
    defect_id: str
    other_id: str
    distance_m: float


@until_changed
def lookalikes(connection: Connection) -> list[Lookalikes]:
    """Pairs with photos to compare come first, and then the nearest."""
    columns = (defects.c.id, defects.c.damage_class, defects.c.confidence, defects.c.lat, defects.c.lon)
    rows = connection.execute(sql.select(*columns).where(defects.c.state == State.OPEN)).all()
    if not rows:
        return []
    ids, classes, confidences, lats, lons = zip(*rows, strict=True)
    family = {damage.value: damage.family for damage in Damage}
    families, xyz_m = np.array([family[name] for name in classes]), geo.to_metres(np.column_stack([lats, lons]))
    pairs = np.concatenate([_near_pairs(xyz_m, np.flatnonzero(families == name)) for name in set(family.values())])
    distances_m = np.linalg.norm(xyz_m[pairs[:, 0]] - xyz_m[pairs[:, 1]], axis=1).round(1)
    photos, apart = _photos_of(connection), _kept_apart(connection)
    found = []
    for (a, b), distance_m in zip(pairs.tolist(), distances_m.tolist(), strict=True):
        pair = (ids[a], ids[b]) if ids[a] < ids[b] else (ids[b], ids[a])
        unverified = (confidences[a] is None) + (confidences[b] is None)
        if pair not in apart and (unverified or photos[ids[a]].isdisjoint(photos[ids[b]])):
            found.append((unverified, distance_m, pair))
    return [Lookalikes(*pair, distance_m) for _, distance_m, pair in sorted(found)]


def _near_pairs(xyz_m: Floats, chosen: Ints) -> Ints:
    tree = KDTree(xyz_m[chosen], balanced_tree=False, compact_nodes=False)
    _, neighbours = tree.query(tree.data, MAX_NEIGHBOURS + 1, distance_upper_bound=NEAR_M)
    own, place = np.nonzero((neighbours < tree.n) & (neighbours != np.arange(tree.n)[:, None]))
    pairs: Ints = chosen[np.unique(np.sort(np.column_stack([own, neighbours[own, place]])), axis=0)]
    return pairs


def _photos_of(connection: Connection) -> defaultdict[str, set[int]]:
    """Two boxes in one photo are known to be two defects."""
    photos: defaultdict[str, set[int]] = defaultdict(set)
    detected = sql.select(sightings.c.defect_id, sightings.c.report).where(sightings.c.confidence.is_not(None))
    for defect_id, report in connection.execute(detected):
        photos[defect_id].add(report)
    return photos


def _kept_apart(connection: Connection) -> set[tuple[str, str]]:
    """The defects that now hold the two sides of each split and keep-apart, in both orders."""
    two_sided = sql.select(anchors.c.decision).where(anchors.c.side == 1)
    held = sql.select(anchors.c.decision, anchors.c.side, sightings.c.defect_id).distinct()
    held = held.where(anchors.c.sighting == sightings.c.id, anchors.c.decision.in_(two_sided))
    sides: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for decision, side, defect_id in connection.execute(held):
        sides[decision, side].append(defect_id)
    return {(a, b) for (decision, side), ids in sides.items() for a in ids for b in sides.get((decision, 1 - side), ())}
