"""Clusters and scores the defects of one area again."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.events_pb2 import RankingChanged
from roadtriage_contracts.cluster import cluster_message
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core import geo
from roadtriage_core.database import execute_where_in, upsert
from roadtriage_prioritise import clustering, kmeans, scoring
from roadtriage_prioritise.areas import Area
from roadtriage_prioritise.outline import outline
from roadtriage_prioritise.settings import PrioritiseSettings
from roadtriage_prioritise.tables import clusters, members, ranking_state

CLUSTERS_PER_EVENT = 500  # Keeps an event far below the broker's limit.
STREETS_IN_A_NAME = 2
Columns = dict[str, Any]


class Member(NamedTuple):
    defect_id: str
    cell: int
    cluster_id: str | None
    rank_in_cluster: int | None
    terms: scoring.Terms | None
    damage_class: str
    confidence: float | None
    lat: float
    lon: float
    first_reported_at: datetime
    street: str | None
    severity: str | None


_MEMBERS = (
    sql.select(*(members.c[name] if name in members.c else defects.c[name] for name in Member._fields))
    .join(defects, defects.c.id == members.c.defect_id)
    .where(members.c.cell >= sql.bindparam("low"), members.c.cell < sql.bindparam("high"))
    .order_by(members.c.cell, members.c.defect_id)
)
_CLUSTERS = sql.select(clusters).where(clusters.c.cell >= sql.bindparam("low"), clusters.c.cell < sql.bindparam("high"))
_UNPLACE_OUTSIDE = (
    members.update()
    .where(~members.c.cell.between(sql.bindparam("first"), sql.bindparam("last")))
    .values(cluster_id=None, rank_in_cluster=None)
)
_IDS_USED = sql.select(ranking_state.c.value).where(ranking_state.c.name == "cluster_ids")


def rank_area(
    connection: Connection, area: Area, settings: PrioritiseSettings, scorer: scoring.Scorer
) -> tuple[int, list[RankingChanged]]:
    """Gives the number of its defects, and what has changed."""
    rows = [Member._make(row) for row in connection.execute(_MEMBERS, area._asdict())]
    before = {row.id: row._asdict() for row in connection.execute(_CLUSTERS, area._asdict())}
    groups = _groups(rows, settings, scorer)
    ids = _ids(connection, groups, before)
    changed, moved = [], []
    for cluster_id, group in zip(ids, groups, strict=True):
        cluster, placings = _score(cluster_id, group)
        moved += placings
        if placings or cluster != before.get(cluster_id):
            changed.append(cluster)
    removed = sorted(before.keys() - set(ids))
    # A member that a new cut or a move has left outside waits for its own area, which is stale too.
    execute_where_in(connection, _UNPLACE_OUTSIDE, members.c.cluster_id, before, first=area.low, last=area.high - 1)
    execute_where_in(connection, clusters.delete(), clusters.c.id, removed)
    upsert(connection, clusters, changed)
    upsert(connection, members, moved)
    starts = range(0, max(len(changed), len(removed)), CLUSTERS_PER_EVENT)
    parts = [slice(start, start + CLUSTERS_PER_EVENT) for start in starts]
    return len(rows), [RankingChanged(changed=map(cluster_message, changed[p]), removed_ids=removed[p]) for p in parts]


Group = list[tuple[Member, scoring.Terms]]


def _groups(rows: list[Member], settings: PrioritiseSettings, scorer: scoring.Scorer) -> list[Group]:
    if not rows:
        return []
    lat_lon = np.array([(row.lat, row.lon) for row in rows])
    by_kmeans = settings.clustering == "kmeans"
    labels = kmeans.cluster(lat_lon) if by_kmeans else clustering.cluster(lat_lon, settings.max_cluster_width_m)
    classes, times = [row.damage_class for row in rows], [row.first_reported_at for row in rows]
    terms = scorer.terms(classes, lat_lon, times, [row.severity for row in rows])
    groups: defaultdict[int, Group] = defaultdict(list)
    for label, row, own_terms in zip(labels.tolist(), rows, terms, strict=True):
        groups[label].append((row, own_terms))
    return list(groups.values())


def _ids(connection: Connection, groups: list[Group], old_ids: Collection[str]) -> list[str]:
    """An id passes to the new cluster that overlaps its old one most. No id is given out twice."""
    overlaps = Counter((index, row.cluster_id) for index, group in enumerate(groups) for row, _ in group)
    ids: dict[int, str] = {}
    free = set(old_ids)
    for (index, old_id), _ in overlaps.most_common():
        if index not in ids and old_id in free:
            ids[index] = old_id
            free.remove(old_id)
    if new := [index for index in range(len(groups)) if index not in ids]:
        used = connection.scalar(_IDS_USED) or 0
        ids |= {index: f"c-{number}" for number, index in enumerate(new, used + 1)}
        upsert(connection, ranking_state, [{"name": "cluster_ids", "value": used + len(new)}])
    return [ids[index] for index in range(len(groups))]


def _score(cluster_id: str, group: Group) -> tuple[Columns, list[Columns]]:
    """The cluster's row, and the rows of those members whose place or score has changed."""
    ranked = sorted(
        ((scoring.total(terms.values()), row, terms) for row, terms in group),
        key=lambda it: (-it[0], -(it[1].confidence or 0), it[1].first_reported_at, it[1].defect_id),
    )
    placings = [
        {"defect_id": row.defect_id, "cell": row.cell, "cluster_id": cluster_id}
        | {"rank_in_cluster": rank, "score": score, "terms": terms}
        for rank, (score, row, terms) in enumerate(ranked, 1)
        if (row.cluster_id, row.rank_in_cluster, row.terms) != (cluster_id, rank, terms)
    ]
    (lat, lon), ring = _shape(tuple((row.lat, row.lon) for row, _ in group))
    return {
        "id": cluster_id,
        "name": _name([row.street for row, _ in group]),
        "cell": group[len(group) // 2][0].cell,  # So that when its area is halved, the id goes with most members.
        "priority": scoring.total(score for score, _, _ in ranked),
        "lat": lat,
        "lon": lon,
        "defect_count": len(group),
        "terms": scoring.cluster_terms([terms for _, terms in group]),
        "outline_lon_lat": [list(point) for point in ring],
    }, placings


def _name(streets: list[str | None]) -> str | None:
    """As "Elm St and Oak St", or "Elm St, Oak St and 3 more"."""
    counts = Counter(filter(None, streets))
    names = sorted(counts, key=lambda name: (-counts[name], name))
    if len(names) > STREETS_IN_A_NAME + 1:
        names[STREETS_IN_A_NAME:] = [f"{len(names) - STREETS_IN_A_NAME} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or None


@lru_cache(2048)
def _shape(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], list[tuple[float, float]]]:
    """The centre and the outline. They are remembered, since a new defect leaves most of its area's clusters alone."""
    lat_lon = np.array(points)
    return geo.centre(lat_lon), outline(lat_lon)
