from itertools import permutations

import cv2
import numpy as np
import pytest
import sqlalchemy as sql

from roadtriage.subscriptions import PUBLIC_EVENTS, SUBSCRIBERS
from roadtriage_core.damage import Damage
from roadtriage_core.store.photos import Photos, key_of, original_key
from roadtriage_dedupe import regroup
from roadtriage_dedupe.tables import defects
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Request, Submission
from tests.painted import PaintModel, jpeg, lawn, photo
from tests.pipeline import Pipeline

HERE = {"lat": 29.75, "lon": -95.36}
NEARBY = {"lat": 29.7501, "lon": -95.36}
FAR = {"lat": 29.76, "lon": -95.36}
CLAIM = {"claimed": Damage.ALLIGATOR_CRACK}
CLOSED = {"request": Request("repaired")}


@pytest.mark.parametrize(
    ("fields", "status", "classes"),
    [
        ({}, "needs_location", []),
        (HERE, "unverified", ["pothole"]),
        (HERE | CLAIM, "unverified", ["alligator_crack"]),
        (HERE | CLOSED, "closed", []),
        (HERE | CLOSED | {"photo": lawn}, "closed", []),
        ({"photo": lawn}, "no_road", []),
        (HERE | {"photo": lawn}, "no_road", []),
        (HERE | CLAIM | {"photo": lawn}, "no_road", ["alligator_crack"]),
        (CLAIM | {"photo": lawn}, "no_road", []),
        ({"photo": lambda: photo(1)}, "needs_location", []),
        ({"photo": lambda: photo(1), "lat": 0.0, "lon": 0.0}, "needs_location", []),
        (HERE | {"photo": lambda: photo(1, [])}, "no_damage", []),
        (HERE | CLAIM | {"photo": lambda: photo(1, [])}, "no_damage", ["alligator_crack"]),
        (HERE | CLAIM | {"photo": lambda: photo(1)}, "accepted", ["alligator_crack", "pothole"]),
        (HERE | CLAIM | {"photo": lambda: photo(1), "chose_class": False}, "accepted", ["pothole"]),
        (HERE | {"photo": lambda: photo(1, [(440, 500), (560, 500)])}, "accepted", ["pothole", "pothole"]),
    ],
)
def test_the_first_status_that_fits_applies(painted, fields, status, classes):
    report = painted.report(painted.submit(**fields | {"photo": fields.get("photo", lambda: None)()}))
    assert report["status"] == status
    assert (report["reason"] is None) == (status == "accepted")
    assert sorted(defect["class"] for defect in painted.defects()) == classes
    assert sorted(report["defect_ids"]) == [defect["id"] for defect in painted.defects() + painted.defects("repaired")]


def test_a_second_view_is_a_sighting_and_adds_only_new_damage(painted):
    holes = [(500, 500), (800, 500)]
    first = painted.submit(photo=photo(1, holes), **HERE)
    second = painted.report(painted.submit(photo=photo(1, holes, centre_xy=(640, 500), turn=10), **NEARBY))
    assert (second["status"], second["duplicate_of"]) == ("duplicate", first)
    assert second["place_id"] == painted.report(first)["place_id"]
    assert sorted(defect["report_ids"] for defect in painted.defects()) == sorted(
        [[first, second["id"]], [second["id"]]]
    )
    assert painted.clusters()[0]["priority"] == 1.2


def test_nearness_alone_merges_nothing(painted):
    reports = [painted.report(painted.submit(photo=photo(seed), **HERE)) for seed in (1, 2)]
    assert [report["status"] for report in reports] == ["accepted", "accepted"]
    assert len({report["place_id"] for report in reports}) == len(painted.defects()) == 2


@pytest.mark.parametrize(("accuracy_m", "status"), [(None, "accepted"), (60, "duplicate")])
def test_a_poor_fix_widens_the_search(painted, accuracy_m, status):
    painted.submit(photo=photo(1), accuracy_m=accuracy_m, **HERE)
    assert painted.report(painted.submit(photo=photo(1, turn=20), lat=29.7508, lon=-95.36))["status"] == status


def test_photos_match_across_the_antimeridian(painted):
    painted.submit(photo=photo(1), lat=-16.8, lon=179.99995)
    assert painted.report(painted.submit(photo=photo(1, turn=20), lat=-16.8, lon=-179.99995))["status"] == "duplicate"
    assert abs(painted.rows(sql.select(defects.c.lon))[0].lon) == 180


def test_the_order_of_arrival_changes_no_defect(tmp_path, monkeypatch):
    holes = [(380, 500), (620, 500)]
    # The outer views share nothing, so only the middle one joins them into one place.
    views = {name: photo(1, holes, centre_xy=(x, 500)) for name, x in [("a", 255), ("b", 500), ("c", 745)]}
    for order in permutations(views):
        pipeline = Pipeline(tmp_path / "".join(order))
        monkeypatch.setattr(pipeline.context, "model", PaintModel)
        for name in order:
            pipeline.submit(photo=views[name], sender_id=name, **HERE)
        assert sorted(sorted(defect["report_ids"]) for defect in pipeline.defects()) == [["a", "b"], ["b", "c"]]
        assert [pipeline.report(name)["duplicate_of"] for name in order] == [None, order[0], order[0]]
        pipeline.context.close()


def smaller(data):
    return jpeg(
        cv2.resize(
            cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB), (300, 225), None, 0, 0, cv2.INTER_AREA
        )
    )


@pytest.mark.parametrize("copy", [bytes, smaller])
def test_a_picture_sent_again_from_elsewhere_makes_no_defect(painted, copy):
    first = painted.submit(photo=photo(1), **HERE)
    again = painted.report(painted.submit(photo=copy(photo(1)), **FAR))
    assert (again["status"], again["defect_ids"], again["duplicate_of"]) == ("reused_photo", [], None)
    assert first in again["reason"]
    assert painted.report(first)["status"] == "accepted"
    assert painted.report(painted.submit(photo=copy(photo(1)), lat=1.0, lon=1.0))["status"] == "reused_photo"


def test_the_same_picture_from_the_same_place_is_a_duplicate(painted):
    painted.submit(photo=photo(1), **HERE)
    assert painted.report(painted.submit(photo=photo(1), **NEARBY))["status"] == "duplicate"
    assert len(painted.defects()) == 1


def test_the_first_received_is_the_original_though_it_is_handled_last(painted):
    intake, bus = Intake(painted.context), painted.context.bus
    first = intake.commit([intake.prepare(Submission("slow", photo(1), **HERE))], background=True)[0]
    second = intake.submit(Submission("quick", photo(1), **FAR))
    painted.drain()
    assert [painted.report(it.report_id)["status"] for it in (first, second)] == ["accepted", "reused_photo"]
    assert [defect["report_ids"] for defect in painted.defects()] == [[first.report_id]]
    assert bus.take([], 0) == []


def test_reports_do_not_vote(painted):
    for name in "abc":
        painted.submit(sender_id=name, **HERE)
    painted.submit(sender_id="d", **HERE | CLAIM)
    painted.submit(sender_id="e", **NEARBY)
    assert sorted(defect["report_ids"] for defect in painted.defects()) == [["a", "b", "c"], ["d"], ["e"]]
    assert painted.clusters()[0]["priority"] == 1.5


def test_complaints_about_one_place_that_show_nothing_are_one_defect(painted):
    painted.submit(photo=photo(1, []), **HERE | CLAIM)
    painted.submit(photo=photo(1, [], turn=15), **NEARBY | CLAIM)
    assert [(defect["verified"], len(defect["report_ids"])) for defect in painted.defects()] == [(False, 2)]


def test_twice_is_once(painted):
    ids = [painted.submit(photo=photo(1), **HERE) for _ in range(2)]
    assert ids[0] == ids[1]
    painted.submit(photo=photo(1, turn=20), **NEARBY)
    before = painted.defects(), painted.clusters(), painted.events(PUBLIC_EVENTS)
    painted.send(*painted.events([kind for kind in SUBSCRIBERS if kind not in PUBLIC_EVENTS]))
    assert (painted.defects(), painted.clusters(), painted.events(PUBLIC_EVENTS)) == before


def test_another_report_under_a_taken_id_is_kept(painted):
    ids = [painted.submit(sender_id="1", **place) for place in (HERE, FAR, FAR)]
    assert ids[0] == "1" != ids[1] == ids[2]
    assert len(painted.defects()) == 2


def test_a_row_that_has_since_closed_leaves_the_ranking(painted):
    painted.submit(sender_id="1", request=Request(), **HERE)
    assert painted.report(painted.submit(sender_id="1", **CLOSED, **HERE))["status"] == "closed"
    assert painted.defects() == painted.clusters() == []
    assert painted.events()[-1].defect.state == "repaired"


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(photo(7))])
def test_a_lost_original_costs_no_other_report(painted, damage):
    painted.submit(photo=photo(1), **HERE)
    store = painted.context.photos.store
    damage(store.folder / original_key(key_of(photo(1))))
    painted.context.photos = Photos(store)
    later = [painted.submit(photo=photo(1, turn=turn), **NEARBY) for turn in (5, 10)]
    assert [painted.report(it)["status"] for it in later] == ["accepted", "duplicate"]


def test_derived_files_that_were_cut_short_are_made_again(painted):
    for turn in (0, 5):
        painted.submit(photo=photo(1, turn=turn), **HERE)
    store = painted.context.photos.store
    for key in store.keys("derived"):
        store.put(key, store.get(key)[:501])
    painted.context.photos = Photos(store)
    assert painted.report(painted.submit(photo=photo(1, turn=10), **HERE))["status"] == "duplicate"


def test_closing_a_defect_reads_rows_in_proportion_to_its_reports(painted, monkeypatch):
    intake, count, read = Intake(painted.context), 300, []
    intake.commit(
        [intake.prepare(Submission("test", sender_id=str(n), **HERE)) for n in range(count)], background=False
    )
    painted.drain()
    execute = regroup.execute_where_in
    monkeypatch.setattr(regroup, "execute_where_in", lambda *given: read.extend(rows := execute(*given)) or rows)
    painted.decide(close={"defect_id": painted.defects()[0]["id"], "outcome": "repaired"})
    assert len(painted.defects("repaired")[0]["report_ids"]) == count and count < len(read) < 10 * count
