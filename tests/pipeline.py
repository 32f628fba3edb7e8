"""All the stages in one process, stepped on the test's own thread."""

import uuid
from datetime import UTC, datetime

import sqlalchemy as sql

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_cli import services
from roadtriage_cli.settings import Settings
from roadtriage_console.exports import records
from roadtriage_contracts.views.dedupe import defects
from roadtriage_core.bus import events
from roadtriage_core.bus.tables import tasks
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import open_context
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission


class Pipeline:
    def __init__(self, folder, **settings):
        self.context = open_context(Settings(data_dir=folder, **settings))
        built = services.build(self.context, services.NAMES[:-1])
        self.stages = [stage for service in built for stage in service.stages]
        self.workers = Workers(self.stages, self.context.database, self.context.bus, 0, retry_delays_s=())

    def drain(self):
        while self.workers.step():
            pass
        assert self.rows(sql.select(tasks)) == []

    def submit(self, **fields):
        receipt = Intake(self.context).submit(Submission("test", **fields))
        self.drain()
        return receipt.report_id

    def send(self, *messages):
        with self.context.database.write() as connection:
            logged = events.append(connection, messages)
        self.context.bus.publish(logged)
        self.drain()

    def decide(self, **decision):
        self.send(DecisionMade(id=uuid.uuid4().hex, actor="test", at=datetime.now(UTC), **decision))

    def rows(self, query):
        with self.context.database.read() as connection:
            return connection.execute(query).all()

    def report(self, report_id):
        with self.context.database.read() as connection:
            return records.report_records(connection, [report_id])[0][1]

    def defects(self, state="open"):
        with self.context.database.read() as connection:
            return [each["properties"] for each in records.defect_features(connection, defects.c.state == state)]

    def clusters(self):
        with self.context.database.read() as connection:
            return [each["properties"] for each in records.cluster_features(connection)]

    def events(self, kinds=DEFECT_EVENTS):
        with self.context.database.read() as connection:
            return [event.message for event in events.since(connection, 0, kinds, 10**6)]
