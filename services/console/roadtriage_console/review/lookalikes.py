"""Open defects that may be one. Nearness alone never merges them, so a person is asked."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sql
from scipy.sparse import csr_array
from scipy.spatial import KDTree
from sqlalchemy import Connection

from roadtriage_console.reading.mirror import ID, Mirror, Rows
from roadtriage_console.reading.recent import until_changed
from roadtriage_contracts.views.dedupe import decision_sightings, defects, sightings
from roadtriage_core import geo
from roadtriage_core.arrays import Bools, Floats, Ints
from roadtriage_core.damage import Damage, State

MAX_NEIGHBOURS = 12  # So that a heap of defects at one address gives pairs in proportion, and not its square.


_families = {damage.value: [each.family for each in Damage].index(damage.family) for damage in Damage}
_kind = sql.case(_families, value=defects.c.damage_class), defects.c.confidence.is_(None)
_OPEN = Mirror(
    sql.select(*defects.c["id", "lat", "lon"], *_kind).where(defects.c.state == State.OPEN),
    lat="f8",
    lon="f8",
    family="i1",
    unverified="i1",
)
_DETECTED = Mirror(
    sql.select(sightings.c.defect_id, sightings.c.report).where(sightings.c.confidence.is_not(None)), report="i8"
)


class Lookalikes(NamedTuple):
    defect_id: str
    other_id: str
    distance_m: float


def page_of(pairs: Rows) -> list[Lookalikes]:
    return [Lookalikes(first.decode(), second.decode(), distance_m) for first, second, distance_m in pairs.tolist()]


def touching(pairs: Rows, defect_ids: Sequence[str]) -> Rows:
    """The pairs that have one of these defects."""
    wanted = np.array(defect_ids, ID)
    return pairs[np.isin(pairs["f0"], wanted) | np.isin(pairs["f1"], wanted)]


@until_changed
def lookalikes(connection: Connection) -> Rows:
    """Pairs with photos to compare come first, and then the nearest. `page_of` reads them."""
    rows = _OPEN.rows(connection)
    xyz_m = geo.to_metres(np.column_stack([rows["lat"], rows["lon"]]))
    pairs = np.concatenate([_near_pairs(xyz_m, np.flatnonzero(rows["family"] == it)) for it in {*_families.values()}])
    ids = np.sort(rows["id"][pairs], axis=1)
    distances_m = np.linalg.norm(xyz_m[pairs[:, 0]] - xyz_m[pairs[:, 1]], axis=1).round(1)
    apart = np.array([a + b for a, b in _kept_apart(connection)], "S")
    doubtful = ~np.isin(np.char.add(*ids.T), apart) & ~_in_one_photo(ids, _DETECTED.rows(connection))
    order = np.lexsort((ids[:, 1], ids[:, 0], distances_m, rows["unverified"][pairs].sum(axis=1)))
    return np.rec.fromarrays([*ids.T, distances_m])[order[doubtful[order]]]


def _near_pairs(xyz_m: Floats, chosen: Ints) -> Ints:
    tree = KDTree(xyz_m[chosen], balanced_tree=False, compact_nodes=False)
    # In the tree's own order, which is twice as fast.
    _, neighbours = tree.query(tree.data[tree.indices], MAX_NEIGHBOURS + 1, distance_upper_bound=geo.NEAR_M)
    own, place = np.nonzero((neighbours < tree.n) & (neighbours != tree.indices[:, None]))
    low, high = np.sort([tree.indices[own], neighbours[own, place]], axis=0)
    pairs: Ints = chosen[np.column_stack(np.divmod(np.unique(low * tree.n + high), max(1, tree.n)))]
    return pairs


def _in_one_photo(pair_ids: Rows, detected: Rows) -> Bools:
    """Two boxes in one photo are known to be two defects."""
    names, numbers = np.unique(np.concatenate([detected["id"], pair_ids.ravel()]), return_inverse=True)
    seen, (first, second) = numbers[: len(detected)], numbers[len(detected) :].reshape(-1, 2).T
    shape = len(names), detected["report"].max(initial=0) + 1
    photos = csr_array((np.ones(len(seen), bool), (seen, detected["report"])), shape)
    shared: Bools = (photos[first] * photos[second]).sum(axis=1) > 0
    return shared


def _kept_apart(connection: Connection) -> set[tuple[str, str]]:
    """The defects that now hold the two sides of each split and keep-apart, in both orders."""
    two_sided = sql.select(decision_sightings.c.decision).where(decision_sightings.c.side == 1)
    held = sql.select(decision_sightings.c.decision, decision_sightings.c.side, sightings.c.defect_id).distinct()
    held = held.where(decision_sightings.c.sighting == sightings.c.id, decision_sightings.c.decision.in_(two_sided))
    sides: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
    for decision, side, defect_id in connection.execute(held):
        sides[decision, side].append(defect_id)
    return {(a, b) for (decision, side), ids in sides.items() for a in ids for b in sides.get((decision, 1 - side), ())}
