"""What can be asked for, and a page of each."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_console.exports.records import Json, cluster_features, defect_features
from roadtriage_console.exports.segments import latest_scores, segment_features
from roadtriage_console.reading.clusters import ranked
from roadtriage_console.reading.filters import Filter, count
from roadtriage_contracts.city import CityMap
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.prioritise import members


class Wanted(NamedTuple):
    chosen: Filter
    offset: int
    limit: int
    feature_id: str | None = None


class Collection(NamedTuple):
    title: str
    description: str
    page: Callable[[Connection, CityMap, Wanted], tuple[list[Json], int]]
    """Gives the features, and how many match on all pages."""


def _defects(connection: Connection, _: CityMap, wanted: Wanted) -> tuple[list[Json], int]:
    named = [defects.c.id == wanted.feature_id] if wanted.feature_id else wanted.chosen.of_defects()
    ids = sql.select(defects.c.id).where(*named)
    page = ids.order_by(defects.c.id).limit(wanted.limit).offset(wanted.offset).correlate(None)
    return list(defect_features(connection, defects.c.id.in_(page))), count(connection, ids)


def _clusters(connection: Connection, _: CityMap, wanted: Wanted) -> tuple[list[Json], int]:
    ids = [row.id for row in ranked(connection, wanted.chosen) if wanted.feature_id in (None, row.id)]
    page = ids[wanted.offset : wanted.offset + wanted.limit]
    return list(islice(cluster_features(connection, members.c.cluster_id.in_(page)), len(page))), len(ids)


def _segments(connection: Connection, city: CityMap, wanted: Wanted) -> tuple[list[Json], int]:
    if (streets := city.streets) is None:
        return [], 0
    found = streets.within(*wanted.chosen.box or (-180, -90, 180, 90))
    if wanted.feature_id:
        found = np.flatnonzero([name == wanted.feature_id for name in streets.ids])
    if wanted.chosen.districts:
        found = found[np.isin(np.array(city.districts_of(found), object), wanted.chosen.districts)]
    page = found[wanted.offset : wanted.offset + wanted.limit]
    return list(segment_features(city, page, latest_scores(connection))), len(found)


COLLECTIONS = {
    "defects": Collection("Defects", "The open defects, unless `state` asks for others.", _defects),
    "clusters": Collection("Clusters", "The ranked clusters that wait for a crew.", _clusters),
    "segments": Collection("Street segments", "The blocks of the city's streets, with their condition.", _segments),
}
