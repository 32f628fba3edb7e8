"""The second stage: compares a photo with those registered before it, nearby and across the whole archive."""

import logging
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.pipeline_pb2 import PhotoRegistered
from roadtriage_contracts.views.ingest import reports
from roadtriage_core import geo
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import Record, execute_where_in, lock, upsert
from roadtriage_core.store.photos import LostPhotoError
from roadtriage_dedupe import matching
from roadtriage_dedupe.archive import PhotoArchive
from roadtriage_dedupe.linking import relink
from roadtriage_dedupe.locating import at_one_position, lend_positions
from roadtriage_dedupe.photo_views import photo_view
from roadtriage_dedupe.places import join_places
from roadtriage_dedupe.regroup import LOCK, regroup
from roadtriage_dedupe.settings import DedupeSettings
from roadtriage_dedupe.tables import copies, matches, placements, views

MAX_ACCURACY_M = 100  # Caps how far a poor GPS fix widens the search.
MAX_NEIGHBOURS = 300
MAX_LIKELY = 16
"""Of the photos that the index proposes, this many are compared where one of the two has no position."""
MIN_COPY_SCORE, MAX_FALSE_COPIES = 0.5, 3
MAX_FRAMES_PER_VIDEO = 3
"""A video's frame is compared with only the nearest of each video's: chains of matches reach the others."""

_columns = [reports.c[name] for name in ("number", "photo_key", "asset", "lat", "lon", "accuracy_m", "survey")]
_LOCATED = views.c.cube.is_not(None) & reports.c.position_problem.is_(None)
_IS_COPY = sql.exists().where(copies.c.report == reports.c.number)
VIEWS = sql.select(*_columns, views.c.index_position, _LOCATED.label("located"), _IS_COPY.label("is_copy"))
VIEWS = VIEWS.join(views, views.c.report == reports.c.number)
VIEWS = VIEWS.where(reports.c.photo_key.is_not(None))  # An erased photo takes no further part.
VIEW = VIEWS.where(views.c.report == sql.bindparam("number"))
EARLIER = VIEWS.where(views.c.index_position < sql.bindparam("index_position"))
SETTLE = placements.update().values(settled=True)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finding:
    number: int
    index_position: int | None
    matches: dict[int, matching.Match]
    original_of: dict[int, int]
    """For each report found to be a copy, this one or another, the report that sent the picture before."""


class Match:
    name = "match"
    batch_size = 8

    def __init__(self, context: Context, archive: PhotoArchive) -> None:
        self._context, self._archive = context, archive
        self._radius_m = DedupeSettings.of(context.settings).match_radius_m

    def examine(self, message: PhotoRegistered) -> Finding:
        with self._context.database.read_autocommit() as connection:
            own = connection.execute(VIEW, {"number": message.report.number}).first()
        if own is None:  # It has been moved or withdrawn meanwhile.
            return Finding(message.report.number, None, {}, {})
        scores = self._archive.search(own.index_position, self._view(own))
        lost: set[str] = set()
        while True:
            try:
                return self._compare(own, scores, lost) if own.located else self._locate(own, scores, lost)
            except LostPhotoError as error:
                if error.photo_key == own.photo_key:
                    raise
                log.warning("Report %d is compared without one photo: %s", own.number, error)
                lost.add(error.photo_key)

    def _compare(self, own: Record, scores: dict[int, float], lost: set[str]) -> Finding:
        likely = self._likely(scores, lost)
        neighbours = self._neighbours(own, own, lost)
        neighbours = _few_of_each_video(neighbours) if own.survey else neighbours
        suspects = [row for row in likely if row.located and scores[row.index_position] >= MIN_COPY_SCORE]
        _, elsewhere = self._by_distance(own, suspects)
        original_of = self._copies(own, sorted(elsewhere, key=lambda row: -scores[row.index_position]))
        # A copy's position is in doubt, so it lends that to no other photo.
        unlocated = [row for row in likely[:MAX_LIKELY] if not row.located and own.number not in original_of]
        return Finding(
            own.number, own.index_position, self._matches(own, neighbours) | self._matches(own, unlocated), original_of
        )

    def _locate(self, own: Record, scores: dict[int, float], lost: set[str]) -> Finding:
        """Once one photo has told where it was taken, it is compared with the others there too."""
        likely = [row for row in self._likely(scores, lost) if row.located and not row.is_copy][:MAX_LIKELY]
        found = self._matches(own, likely)
        if lender := min((row for row in likely if row.number in found), key=lambda row: row.number, default=None):
            others = [row for row in self._neighbours(own, lender, lost) if row not in likely and not row.is_copy]
            found |= self._matches(own, others)
        return Finding(own.number, own.index_position, found, {})

    def _likely(self, scores: dict[int, float], lost: set[str]) -> list[Record]:
        with self._context.database.read_autocommit() as connection:
            rows = execute_where_in(connection, VIEWS, views.c.index_position, scores)
        return sorted((row for row in rows if row.photo_key not in lost), key=lambda row: -scores[row.index_position])

    def _neighbours(self, own: Record, centre: Record, lost: set[str]) -> list[Record]:
        reach_m = self._radius_m + _accuracy_m(centre) + MAX_ACCURACY_M
        cubes = geo.cubes_within(centre.lat, centre.lon, reach_m)
        with self._context.database.read_autocommit() as connection:
            rows = execute_where_in(connection, EARLIER, views.c.cube, cubes, index_position=own.index_position)
        return self._by_distance(centre, [row for row in rows if row.located and row.photo_key not in lost])[0]

    def record(self, connection: Connection, findings: list[Finding]) -> list[Message]:
        lock(connection, LOCK)
        named = {number for f in findings for number in (f.number, *f.matches, *f.original_of)}
        index_position = {
            row.report: row.index_position for row in execute_where_in(connection, views, views.c.report, named)
        }
        # What was compared must still be the reports' views: a newer row may have moved one of them.
        findings = [
            finding
            for finding in findings
            if finding.index_position and finding.index_position == index_position.get(finding.number)
        ]
        numbers = [finding.number for finding in findings]
        found = {
            (f.number, other): match
            for f in findings
            for other, match in f.matches.items()
            if index_position.get(other, math.inf) < index_position[f.number]
        }
        kept = at_one_position(connection, found, self._radius_m)
        found = {pair: found[pair] for pair in kept}
        upsert(connection, matches, [{"report": a, "other": b} | _match_columns(it) for (a, b), it in found.items()])
        join_places(connection, kept)
        borrowers = lend_positions(connection, {number for pair in kept for number in pair})
        execute_where_in(connection, SETTLE, placements.c.report, numbers)
        original_of = {copy: original for finding in findings for copy, original in finding.original_of.items()}
        upsert(connection, copies, [{"report": copy, "original": original} for copy, original in original_of.items()])
        relink(connection, numbers)
        return regroup(self._context, connection, {*numbers, *original_of, *borrowers})

    def _by_distance(self, own: Record, others: list[Record]) -> tuple[list[Record], list[Record]]:
        """Those that may have been taken at the same place, nearest and then latest first; and the rest."""
        if not others:
            return [], []
        distances_m = geo.distance_m(np.array([own.lat, own.lon]), np.array([(row.lat, row.lon) for row in others]))
        radius_m = self._radius_m + _accuracy_m(own)
        near: list[Record] = []
        far: list[Record] = []
        for distance_m, row in sorted(
            zip(distances_m, others, strict=True), key=lambda it: (it[0], -it[1].index_position)
        ):
            (near if distance_m <= radius_m + _accuracy_m(row) else far).append(row)
        return near, far

    def _matches(self, own: Record, neighbours: list[Record]) -> dict[int, matching.Match]:
        neighbours = neighbours[:MAX_NEIGHBOURS]
        by_photo = {row.photo_key: self._view(row) for row in neighbours}
        found = matching.find_matches(self._view(own), list(by_photo.values())) if neighbours else {}
        return {row.number: found[key] for row in neighbours if (key := by_photo[row.photo_key].key) in found}

    def _copies(self, own: Record, likeliest_first: list[Record]) -> dict[int, int]:
        same: list[int] = []
        for count, row in enumerate(likeliest_first):
            if count - len(same) >= MAX_FALSE_COPIES:
                break
            if row.photo_key == own.photo_key or matching.same_picture(self._view(own), self._view(row)):
                same.append(row.number)
        # Photos are not always registered in the order received, so this one can be the original of another.
        original_of = {number: own.number for number in same if number > own.number}
        if same and min(same) < own.number:
            original_of[own.number] = min(same)
        return original_of

    def _view(self, row: Record) -> matching.View:
        return photo_view(self._context, row.photo_key, row.number if row.asset == Asset.ROAD else None)


def _few_of_each_video(nearest_first: list[Record]) -> list[Record]:
    taken: Counter[str] = Counter()
    kept = []
    for row in nearest_first:
        taken[row.survey] += 1
        if row.survey is None or taken[row.survey] <= MAX_FRAMES_PER_VIDEO:
            kept.append(row)
    return kept


def _accuracy_m(row: Record) -> float:
    return float(min(row.accuracy_m or 0, MAX_ACCURACY_M))


def _match_columns(match: matching.Match) -> dict[str, object]:
    points_xyxy = np.asarray(match.points_xyxy, float).round(4).tolist()
    return {"homography": match.homography.tolist(), "inliers": int(match.inliers), "points_xyxy": points_xyxy}
