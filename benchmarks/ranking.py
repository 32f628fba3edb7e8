"""One new defect among very many open ones, until it is ranked, against ranking them all afresh."""

import csv
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np
import sqlalchemy as sql
from google.protobuf.message import Message

from roadtriage.v1.events_pb2 import Defect, DefectOpened
from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage_cli.settings import Settings
from roadtriage_core import geo
from roadtriage_core.arrays import Floats
from roadtriage_core.bus import events
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import Context, open_context
from roadtriage_core.damage import ROAD_CLASSES, State
from roadtriage_core.database import insert
from roadtriage_dedupe.tables import defects
from roadtriage_prioritise.stage import Prioritise
from roadtriage_prioritise.tables import clusters, members, ranking_state

OPEN_DEFECTS = 400_000
NEW_DEFECTS = 30
SCATTER_M = 300


def run(data: Path, count: int = OPEN_DEFECTS) -> list[tuple[str, str, str]]:
    lat_lon = _positions(data, count + NEW_DEFECTS)
    with tempfile.TemporaryDirectory() as folder, closing(open_context(Settings(data_dir=Path(folder)))) as context:
        workers = Workers([Prioritise(context)], context.database, context.bus, 0)
        for start, stop in pairwise([*range(0, count, Prioritise.batch_size), count]):
            _log(context, _store(context, lat_lon, range(start, stop)))
        _until_ranked_s(context, workers, [])
        added = (_store(context, lat_lon, [number]) for number in range(count, len(lat_lon)))
        new_s = [_until_ranked_s(context, workers, messages) for messages in added]
        kept_up = _ranking(context)

        with context.database.write() as connection:  # The defects stay in their cells, which favours ranking afresh.
            connection.execute(members.update().values(cluster_id=None, rank_in_cluster=None, score=None))
            connection.execute(clusters.delete())
            connection.execute(ranking_state.delete())
        afresh_s = _until_ranked_s(context, workers, [RankingDue()])
        same = kept_up == _ranking(context) and sum(map(len, kept_up)) == len(lat_lon)
    median_s = statistics.median(new_s)
    return [
        (f"ranking {count:,} open defects afresh", f"{afresh_s:.1f} s", ""),
        (
            f"a new defect among them, median and slowest of {NEW_DEFECTS}",
            f"{median_s * 1e3:.0f} ms, {max(new_s) * 1e3:.0f} ms",
            "",
        ),
        ("the median against ranking afresh", f"{afresh_s / median_s:.0f}x", "100x"),
        ("the same members and priorities", "yes" if same else "no", "yes"),
    ]


def _positions(data: Path, count: int) -> Floats:
    """Scattered around Houston's real requests."""
    tables = (path.read_text().splitlines() for path in sorted((data / "requests").glob("houston_*.csv")))
    real = np.array([(float(row["lat"]), float(row["lon"])) for lines in tables for row in csv.DictReader(lines)])
    rng = np.random.default_rng(0)
    lat_lon: Floats = rng.choice(real, count) + rng.normal(0, SCATTER_M / geo.METRES_PER_DEGREE, (count, 2))
    return lat_lon


def _store(context: Context, lat_lon: Floats, numbers: Sequence[int]) -> list[Message]:
    now = datetime.now(UTC)
    alike = {"state": State.OPEN, "cube": 0, "report_count": 1, "first_reported_at": now, "last_seen_at": now}
    rows = [
        alike | {"id": f"d-{n}", "damage_class": ROAD_CLASSES[n % len(ROAD_CLASSES)], "lat": lat, "lon": lon}
        for n, (lat, lon) in zip(numbers, lat_lon[numbers].tolist(), strict=True)
    ]
    with context.database.write() as connection:
        insert(connection, defects, rows)
    return [DefectOpened(defect=Defect(id=f"d-{n}")) for n in numbers]


def _log(context: Context, messages: list[Message]) -> None:
    with context.database.write() as connection:
        logged = events.append(connection, messages)
    context.bus.publish(logged)


def _until_ranked_s(context: Context, workers: Workers, messages: list[Message]) -> float:
    started = time.perf_counter()
    _log(context, messages)
    while workers.step():
        pass
    return time.perf_counter() - started


def _ranking(context: Context) -> dict[tuple[str, ...], float]:
    inside = defaultdict(list)
    placed = sql.select(members.c.cluster_id, members.c.defect_id).order_by(members.c.rank_in_cluster)
    with context.database.read() as connection:
        for cluster_id, defect_id in connection.execute(placed):
            inside[cluster_id].append(defect_id)
        priorities = connection.execute(sql.select(clusters.c.id, clusters.c.priority))
        return {tuple(inside[cluster_id]): priority for cluster_id, priority in priorities}
