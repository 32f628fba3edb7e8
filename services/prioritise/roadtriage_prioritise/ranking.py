"""Clusters and scores the defects of one area again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.events_pb2 import RankingChanged
from roadtriage_core import geo
from roadtriage_core.database import Record, among, upsert
from roadtriage_core.messages import cluster_message
from roadtriage_core.settings import Settings
from roadtriage_core.tables.dedupe import defects
from roadtriage_core.tables.prioritise import clusters, members, ranking_state
from roadtriage_prioritise import areas, clustering, kmeans, scoring
from roadtriage_prioritise.areas import Area
from roadtriage_prioritise.outline import outline

CLUSTERS_PER_EVENT = 500  # Keeps an event under 64 KiB.

_defect_columns = [defects.c[name] for name in ("damage_class", "confidence", "lat", "lon", "first_reported_at")]
MEMBERS = sql.select(members, *_defect_columns).join(defects, defects.c.id == members.c.defect_id)


def rank_area(connection: Connection, area: Area, settings: Settings) -> list[RankingChanged]:
    inside = MEMBERS.where(members.c.cell >= area.low, members.c.cell < area.high)
    rows = connection.execute(inside.order_by(members.c.cell, members.c.defect_id)).all()
    stored = connection.execute(sql.select(clusters).where(clusters.c.cell >= area.low, clusters.c.cell < area.high))
    before = {row.id: dict(row._mapping) for row in stored}
    groups = list(_groups(area, list(rows), settings))
    ids = _ids(connection, groups)
    changed, moved = [], []
    for cluster_id, group in zip(ids, groups, strict=True):
        cluster, placings = _score(cluster_id, group, settings)
        moved += placings
        if placings or cluster != before.get(cluster_id):
            changed.append(cluster)
    removed = sorted(before.keys() - set(ids))
    among(connection, clusters.delete(), clusters.c.id, removed)
    upsert(connection, clusters, changed)
    upsert(connection, members, moved)
    batches = (
        slice(at, at + CLUSTERS_PER_EVENT) for at in range(0, max(len(changed), len(removed)), CLUSTERS_PER_EVENT)
    )
    return [RankingChanged(changed=map(cluster_message, changed[part]), removed_ids=removed[part]) for part in batches]


def _groups(area: Area, rows: list[Record], settings: Settings) -> Iterator[list[Record]]:
    whole = settings.clustering == "kmeans"
    for part in [slice(None)] if whole else areas.cut(area, [row.cell for row in rows]):
        lat_lon = np.array([(row.lat, row.lon) for row in rows[part]]).reshape(-1, 2)
        labels = kmeans.cluster(lat_lon) if whole else clustering.cluster(lat_lon, settings.max_cluster_width_m)
        groups: defaultdict[int, list[Record]] = defaultdict(list)
        for label, row in zip(labels.tolist(), rows[part], strict=True):
            groups[label].append(row)
        yield from groups.values()


def _ids(connection: Connection, groups: list[list[Record]]) -> list[str]:
    """An id passes to the new cluster that overlaps its old one most. No id is given out twice."""
    overlaps = Counter((index, row.cluster_id) for index, group in enumerate(groups) for row in group if row.cluster_id)
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for (index, old_id), _ in overlaps.most_common():
        if index not in ids and old_id not in taken:
            ids[index] = old_id
            taken.add(old_id)
    if new := [index for index in range(len(groups)) if index not in ids]:
        used = connection.scalar(sql.select(ranking_state.c.value).where(ranking_state.c.name == "cluster_ids")) or 0
        ids |= {index: f"c-{number}" for number, index in enumerate(new, used + 1)}
        upsert(connection, ranking_state, [{"name": "cluster_ids", "value": used + len(new)}])
    return [ids[index] for index in range(len(groups))]


def _score(cluster_id: str, group: list[Record], settings: Settings) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The cluster's row, and the rows of those members whose place or score has changed."""
    terms = [scoring.defect_terms(row, settings.weights) for row in group]
    scored = zip((scoring.total(each.values()) for each in terms), group, strict=True)
    ranked = sorted(scored, key=lambda it: (-it[0], -(it[1].confidence or 0), it[1].first_reported_at, it[1].defect_id))
    placings = [
        {
            "defect_id": row.defect_id,
            "cell": row.cell,
            "cluster_id": cluster_id,
            "rank_in_cluster": rank,
            "score": score,
        }
        for rank, (score, row) in enumerate(ranked, 1)
        if (row.cluster_id, row.rank_in_cluster, row.score) != (cluster_id, rank, score)
    ]
    lat_lon = np.array([(row.lat, row.lon) for row in group])
    lat, lon = geo.centre(lat_lon)
    return {
        "id": cluster_id,
        "cell": group[0].cell,
        "priority": scoring.total(score for score, _ in ranked),
        "lat": lat,
        "lon": lon,
        "defect_count": len(group),
        "terms": scoring.cluster_terms(terms),
        "outline_lon_lat": [list(point) for point in outline(lat_lon)],
    }, placings
