"""Replicas of the stages on one PostgreSQL."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roadtriage_cli import services
from roadtriage_core.bus.worker import Workers
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission
from tests import painted
from tests.pipeline import Pipeline
from tests.scale.work import unfinished


@pytest.fixture
def replica(tmp_path, running):
    def start(url):
        pipeline = Pipeline(tmp_path, database_url=url)
        pipeline.context.model = painted.PaintModel
        running(closing(pipeline.context))
        return pipeline

    return start


def view(place, side):
    photo = painted.photo(place, centre_xy=(480 + 40 * side, 500), turn=10.0 * side)
    return Submission("test", photo, lat=29.7 + place / 100, lon=-95.4 + side * 1e-5)


def test_two_photos_of_one_pothole_at_once_on_two_replicas_make_one_defect(replica, postgres_url):
    """Both replicas finish examining before either records, at every stage: the worst order there is."""
    replicas, together = [replica(postgres_url) for _ in range(2)], threading.Barrier(2, timeout=120)

    def in_step(examine):
        return lambda message: (examine(message), together.wait())[0]

    def handle(side, place):
        context = replicas[side].context
        Intake(context).submit(view(place, side))
        for stage in stages[side]:
            assert Workers([stage], context.database, context.bus, 0).step()

    built = [services.build(each.context, ("segment", "detect", "dedupe")) for each in replicas]
    stages = [
        [it for service in each for it in service.stages if it.name in ("segment", "detect", "register", "match")]
        for each in built
    ]
    for stage in (*stages[0], *stages[1]):
        stage.examine = in_step(stage.examine)
    with ThreadPoolExecutor(2) as pool:
        for place in range(4):
            list(pool.map(handle, (0, 1), (place, place)))
    assert [len(defect["report_ids"]) for defect in replicas[0].defects()] == [2] * 4


def test_a_dump_taken_in_mid_work_restores_and_finishes(replica, postgres, postgres_url, tmp_path):
    original, restored_url = replica(postgres_url), postgres.new_database(migrated=False)
    for side in (0, 1):
        Intake(original.context).submit(view(0, side))
        original.workers.step()
    assert unfinished(original.context)
    dump = tmp_path / "roadtriage.dump"
    subprocess.run([postgres.bin / "pg_dump", "--format=custom", "--file", dump, postgres_url], check=True)
    subprocess.run([postgres.bin / "pg_restore", "--no-owner", "--dbname", restored_url, dump], check=True)
    original.drain()
    restored = replica(restored_url)
    restored.drain()
    assert restored.defects() == original.defects() != []
