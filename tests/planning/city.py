"""Prioritise alone, on defects that a test writes as dedupe would."""

import tempfile
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sql

from roadtriage.v1.events_pb2 import Defect, DefectChanged
from roadtriage.v1.planning_pb2 import DispatchRequested
from roadtriage_cli import tables
from roadtriage_cli.settings import Settings
from roadtriage_core.bus import LocalBus, events
from roadtriage_core.bus.tables import tasks
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import Context
from roadtriage_core.database import Database, upsert
from roadtriage_core.geo import METRES_PER_DEGREE
from roadtriage_core.store import FolderStore
from roadtriage_core.store.photos import Photos
from roadtriage_dedupe.tables import defects
from roadtriage_dispatch.orders import members_digest
from roadtriage_dispatch.queued_requests import QueuedRequests
from roadtriage_prioritise.stage import Prioritise
from roadtriage_prioritise.tables import clusters, members, stale_areas
from roadtriage_streets.layers import SetLayers

REPORTED_AT = datetime(2024, 3, 1, 12, tzinfo=UTC)


def at(east_m, north_m=0):
    """Near the equator, where a degree is as long either way."""
    return {"lat": 0.5 + north_m / METRES_PER_DEGREE, "lon": 30 + east_m / METRES_PER_DEGREE}


def defect(number, east_m, north_m=0, **fields):
    return (
        {"id": f"d-{number}", "state": "open", "damage_class": "pothole", "confidence": None, "cube": 0}
        | {"report_count": 1, "first_reported_at": REPORTED_AT, "last_seen_at": REPORTED_AT}
        | at(east_m, north_m)
        | fields
    )


class City:
    def __init__(self, database, store, **settings):
        self.context = Context(Settings(**settings), database, LocalBus(), Photos(store))
        self.stage = Prioritise(self.context)
        self.workers = Workers(
            [QueuedRequests(), SetLayers(), self.stage], database, self.context.bus, 0, retry_delays_s=()
        )

    def restarted(self, **settings):
        return City(self.context.database, self.context.photos.store, **settings)

    def write(self, rows):
        """Stores the defects, and gives their events without sending them."""
        with self.context.database.write() as connection:
            upsert(connection, defects, rows)
        return [DefectChanged(defect=Defect(id=row["id"])) for row in rows]

    def queue(self, *messages):
        with self.context.database.write() as connection:
            logged = events.append(connection, messages)
        self.context.bus.publish(logged)

    def send(self, *messages):
        self.queue(*messages)
        while self.workers.step():
            pass
        assert self.rows(sql.select(tasks).where(tasks.c.stage == "prioritise")) == []
        assert self.rows(sql.select(stale_areas)) == []

    def put(self, *rows):
        self.send(*self.write(rows))

    def rows(self, query):
        with self.context.database.read() as connection:
            return connection.execute(query).all()

    def members(self):
        return members_by_cluster(self)

    def ranking(self):
        """All of it but the ids, after checking that clusters and members agree."""
        inside, stored = self.members(), self.rows(sql.select(clusters))
        assert {name: len(ids) for name, ids in inside.items()} == {row.id: row.defect_count for row in stored}
        return {tuple(inside[row.id]): (row.priority, row.lat, row.lon, row.terms) for row in stored}

    def terms(self):
        return dict(self.rows(sql.select(members.c.defect_id, members.c.terms)))

    def events(self, *kinds):
        with self.context.database.read() as connection:
            return [event.message for event in events.since(connection, 0, kinds, 10**6)]


def members_by_cluster(source):
    inside = defaultdict(list)
    for row in source.rows(sql.select(members).order_by(members.c.rank_in_cluster)):
        inside[row.cluster_id].append(row.defect_id)
    return dict(inside)


def ranked_ids(source):
    return Counter(name for ids in members_by_cluster(source).values() for name in ids)


def dispatch_of(source, defect_id, actor="ada"):
    """The request for the defect's cluster, as it stands now."""
    cluster_id, ids = next(each for each in members_by_cluster(source).items() if defect_id in each[1])
    return DispatchRequested(actor=actor, cluster_id=cluster_id, members_digest=members_digest(ids))


@contextmanager
def new_city(**settings):
    with tempfile.TemporaryDirectory() as name:
        database = Database.in_file(Path(name) / "city.db", durable=False)
        with closing(database):
            with database.write() as connection:
                tables.metadata.create_all(connection, checkfirst=False)
            yield City(database, FolderStore(Path(name) / "store"), **settings)
