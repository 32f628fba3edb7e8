from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import sqlalchemy as sql

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage_cli.reprocess import reprocess
from roadtriage_core.damage import Damage
from roadtriage_dedupe.tables import defects
from roadtriage_ingest.submission import Request
from tests.dedupe.test_stages import FAR, HERE, NEARBY
from tests.painted import PaintModel, lawn, photo


def members(pipeline, state="open"):
    return sorted(defect["report_ids"] for defect in pipeline.defects(state))


def defect_of(pipeline, report_id):
    return pipeline.report(report_id)["defect_ids"][0]


def kinds(pipeline):
    return [type(event).__name__.removeprefix("Defect") for event in pipeline.events()]


def close(pipeline, report_id, outcome, **more):
    pipeline.decide(close={"defect_id": defect_of(pipeline, report_id), "outcome": outcome} | more)


def test_a_merged_id_redirects_to_the_survivor(painted):
    a, b, c = (defect_of(painted, painted.submit(photo=photo(n), sender_id=str(n), **HERE)) for n in (1, 2, 3))
    painted.decide(merge={"defect_ids": [c, b]})
    painted.decide(merge={"defect_ids": [c, a]})
    assert members(painted) == [["1", "2", "3"]]
    assert dict(painted.rows(sql.select(defects.c.id, defects.c.merged_into))) == {a: None, b: a, c: a}
    assert kinds(painted)[3:] == ["Sighted", "Merged", "Sighted", "Merged"]
    assert painted.clusters()[0]["priority"] == 0.6


def test_a_split_holds_against_later_photos_until_a_person_merges(painted):
    for name, turn in [("a", 0), ("b", 15)]:
        painted.submit(photo=photo(1, turn=turn), sender_id=name, **HERE)
    painted.decide(split={"defect_id": defect_of(painted, "a"), "report_ids": ["b"]})
    assert members(painted) == [["a"], ["b"]]
    assert "Split" in kinds(painted)
    painted.submit(photo=photo(1, turn=30), sender_id="c", **HERE)
    assert members(painted) in ([["a", "c"], ["b"]], [["a"], ["b", "c"]])
    painted.decide(merge={"defect_ids": [defect_of(painted, "a"), defect_of(painted, "b")]})
    assert members(painted) == [["a", "b", "c"]]


def test_class_and_pin_hold_against_later_photos(painted):
    defect_id = defect_of(painted, painted.submit(photo=photo(1), **HERE))
    painted.decide(reclassify={"defect_id": defect_id, "damage_class": "alligator_crack"})
    painted.decide(move={"defect_id": defect_id, "position": FAR})
    painted.submit(photo=photo(1, turn=15), **NEARBY)
    columns = sql.select(defects.c.damage_class, defects.c.lat, defects.c.report_count)
    assert painted.rows(columns) == [("alligator_crack", FAR["lat"], 2)]
    assert [(cluster["priority"], cluster["lat"]) for cluster in painted.clusters()] == [(0.3, FAR["lat"])]


@pytest.mark.parametrize("with_photos", [True, False])
def test_only_what_is_seen_after_a_repair_recurs(painted, with_photos):
    now = datetime.now(UTC)

    def send(name, turn, days_ago):
        picture = photo(1, turn=turn) if with_photos else None
        painted.submit(
            photo=picture, sender_id=name, taken_at=now - timedelta(days=days_ago), request=Request(), **HERE
        )

    send("first", 0, 9)
    close(painted, "first", "repaired", at=now - timedelta(days=5))
    send("late", 10, 7)
    assert (members(painted), members(painted, "repaired"), painted.clusters()) == ([], [["first", "late"]], [])
    send("again", 20, 1)
    assert members(painted) == [["again"]]
    assert kinds(painted) == ["Opened", "Repaired", "Sighted", "Recurred"]
    assert painted.events()[-1].defect.recurrence_of == defect_of(painted, "first")
    close(painted, "again", "repaired")
    assert members(painted, "repaired") == [["again"], ["first", "late"]]


@pytest.mark.parametrize("outcome", ["repaired", "duplicate", "not_ours", "no_action", "dismissed"])
def test_each_outcome_is_kept_and_can_be_taken_back(painted, outcome):
    painted.submit(sender_id="a", **HERE)
    close(painted, "a", outcome)
    assert (members(painted, outcome), painted.clusters()) == ([["a"]], [])
    painted.decide(reopen={"defect_id": defect_of(painted, "a")})
    assert (members(painted), len(painted.clusters()), kinds(painted)[-1]) == ([["a"]], 1, "Opened")


def test_rescue_and_dismissal(painted):
    painted.submit(photo=lawn(), sender_id="lawn", **HERE)
    painted.submit(photo=photo(1), sender_id="first", **NEARBY)
    painted.submit(photo=photo(1), sender_id="copy", **FAR)
    for report_id, ruling in [("lawn", "rescued"), ("copy", "rescued"), ("first", "dismissed")]:
        painted.decide(rule={"report_id": report_id, "ruling": ruling})
    assert members(painted) == [["copy"], ["lawn"]]
    assert painted.report("first")["status"] == "dismissed"


class BlindModel(PaintModel):
    def infer(self, image):
        return super().infer(np.full_like(image, 100))


@pytest.mark.parametrize(("model", "expected"), [(PaintModel, [["1", "2"], ["3"]]), (BlindModel, [["1", "2"]])])
def test_decisions_outlive_a_replay_and_a_new_model(painted, monkeypatch, model, expected):
    ids = [defect_of(painted, painted.submit(photo=photo(n), sender_id=str(n), **HERE)) for n in (1, 2, 3)]
    painted.decide(merge={"defect_ids": ids[:2]})
    monkeypatch.setattr(painted.context, "model", lambda name: model(name, version=2))
    assert reprocess(painted.context, since=None) == 1
    painted.send(*painted.events([DecisionMade]))
    assert members(painted) == expected
    assert defect_of(painted, "2") == ids[0]
    assert painted.report("3")["models"] == ["road_detector/2", "road_segmenter/2"]


def test_a_decided_defect_stays_when_a_new_model_sees_damage_behind_a_claim(painted, monkeypatch):
    monkeypatch.setattr(painted.context, "model", BlindModel)
    painted.submit(photo=photo(1), sender_id="a", claimed=Damage.POTHOLE, **HERE)
    close(painted, "a", "repaired")
    monkeypatch.setattr(painted.context, "model", PaintModel)
    reprocess(painted.context, since=None)
    painted.drain()
    assert (members(painted), members(painted, "repaired")) == ([], [["a"]])
