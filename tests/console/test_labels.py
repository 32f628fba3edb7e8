import io
from zipfile import ZipFile

import numpy as np
import pytest

from roadtriage_cli.reprocess import reprocess
from roadtriage_core.context import Context
from roadtriage_core.damage import Damage
from roadtriage_training.data.folders import load_data
from roadtriage_training.recipe import load_recipe
from tests.console.calls import decide, defect_of, get, north, refusal
from tests.painted import PaintModel, lawn, photo

CRACK = {"damage_class": "transverse_crack", "box_xyxy": [20, 300, 200, 330]}
POTHOLE = {"damage_class": "pothole", "box_xyxy": [215, 155, 265, 205]}


def label(server, report_id, boxes, **fields):
    answer = server.admin.put(f"/api/v1/labels/{report_id}", json={"boxes": boxes, **fields})
    assert answer.status_code == 200, answer.text
    server.settle()


def boxes_of(server, report_id):
    return sorted(get(server, f"labels/{report_id}")["boxes"], key=lambda box: box["box_xyxy"])


def open_defects(server):
    return {item["id"]: item["damage_class"] for item in get(server, "defects")["items"]}


def test_a_drawn_box_is_a_defect_and_outlives_a_new_model(city, monkeypatch):
    report = city.submit(photo=photo(1, ((400, 500), (600, 500))), **north(0))
    found = sorted(get(city, f"reports/{report}")["detections"], key=lambda it: it["box_xyxy"])
    left, _ = boxes_of(city, report)
    label(city, report, [left, CRACK])
    after = get(city, f"reports/{report}")["detections"]
    assert [(it["drawn"], it["confidence"]) for it in after] == [(True, 1), (False, pytest.approx(0.9))]
    assert after[0]["box_xyxy"] == CRACK["box_xyxy"]
    expected = {found[0]["defect_id"]: "pothole", after[0]["defect_id"]: "transverse_crack"}
    assert open_defects(city) == expected and get(city, "totals")["reconciled"]

    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name, 2))
    reprocess(city.context, None)
    city.settle()
    assert (get(city, f"reports/{report}")["detections"], open_defects(city)) == (after, expected)

    city.admin.delete(f"/api/v1/labels/{report}").raise_for_status()
    assert open_defects(city) == {it["defect_id"]: "pothole" for it in found}
    assert [(it["action"], it["detail"]) for it in get(city, "history")] == [("unlabel", ""), ("label", "2 boxes")]


def test_a_drawn_box_joins_the_same_damage_in_another_view(city):
    seen = city.submit(photo=photo(1), **north(0))
    missed = city.submit(photo=photo(1, (), centre_xy=(510, 500)), **north(0))
    label(city, missed, [POTHOLE | {"box_xyxy": [205, 155, 255, 205]}])
    assert defect_of(city, missed) == defect_of(city, seen)


def test_a_box_around_claimed_damage_verifies_that_defect(city):
    report = city.submit(photo=lawn(), claimed=Damage.POTHOLE, **north(0))
    neighbour = city.submit(claimed=Damage.POTHOLE, **north(0))
    defect_id = defect_of(city, report)
    decide(city, f"defects/{defect_id}/move", **north(30))
    for boxes, verified in (([CRACK, POTHOLE], True), ([], False)):
        label(city, report, boxes)
        defect = get(city, f"defects/{defect_id}")
        assert (defect["state"], defect["verified"], defect["lat"]) == ("open", verified, north(30)["lat"])
        assert defect_of(city, neighbour) == defect_id
        assert get(city, "review")["flagged"]["no_road"] == (not verified)


def test_the_later_of_a_boxs_class_and_its_defects_class_counts(city):
    report = city.submit(photo=photo(1), **north(0))
    defect_id = defect_of(city, report)
    for first, second in (("alligator_crack", "pothole"), ("transverse_crack", "longitudinal_crack")):
        decide(city, f"defects/{defect_id}/reclassify", damage_class=first)
        label(city, report, boxes_of(city, report), fully_labelled=True)
        (box,) = boxes_of(city, report)
        assert (box["damage_class"], open_defects(city)) == (first, {defect_id: first})
        label(city, report, [box | {"damage_class": second}])
        assert (boxes_of(city, report)[0]["damage_class"], open_defects(city)) == (second, {defect_id: second})


def test_labelling_leaves_a_dismissed_defect_dismissed(city):
    report = city.submit(photo=photo(1), **north(0))
    defect_id = defect_of(city, report)
    decide(city, f"defects/{defect_id}/close", outcome="dismissed")
    assert boxes_of(city, report) == []
    label(city, report, [], fully_labelled=True)
    assert get(city, f"defects/{defect_id}")["state"] == "dismissed"


def test_bad_or_stale_boxes_change_nothing(city):
    report, bare = city.submit(photo=photo(1), **north(0)), city.submit(**north(100))
    stale = get(city, f"labels/{report}")
    label(city, report, [*stale["boxes"], CRACK], version=stale["version"])
    before, own = get(city, "cursor"), stale["boxes"][0]
    for body, expected in [
        ({"boxes": [], "version": stale["version"]}, (409, "version")),
        ({"boxes": [own, own]}, (422, "boxes")),
        ({"boxes": [own | {"id": 99}]}, (422, "boxes")),
        ({"boxes": [CRACK | {"damage_class": "concrete_crack"}]}, (422, "boxes")),
        ({"boxes": [CRACK | {"box_xyxy": [0, 0, 481, 10]}]}, (422, "boxes")),
        ({"boxes": [CRACK | {"box_xyxy": [50, 0, 10, 10]}]}, (422, "boxes")),
        ({"boxes": [CRACK | {"box_xyxy": [0.1, 0.1, 0.5, 0.5]}]}, (422, "boxes")),
    ]:
        assert refusal(city.admin.put(f"/api/v1/labels/{report}", json=body)) == expected
    assert refusal(city.admin.put(f"/api/v1/labels/{bare}", json={"boxes": []})) == (404, "report_id")
    assert get(city, "cursor") == before


def test_only_a_fully_labelled_photo_teaches_what_is_undamaged(city, tmp_path):
    def submit(seed, potholes_xy):
        return city.submit(photo=photo(seed, potholes_xy), claimed=Damage.POTHOLE, **north(seed * 1000))

    decide(city, f"reports/{submit(1, ())}/ruling", ruling="dismissed")
    decide(city, f"defects/{defect_of(city, submit(2, [(500, 500)]))}/close", outcome="dismissed")
    submit(3, [(500, 500)])
    assert city.admin.get("/api/v1/exports/labels.zip").status_code == 404

    two = submit(4, [(400, 500), (600, 500)])
    left, right = sorted(get(city, f"reports/{two}")["detections"], key=lambda found: found["box_xyxy"])
    decide(city, f"defects/{left['defect_id']}/reclassify", damage_class="alligator_crack")
    decide(city, f"defects/{right['defect_id']}/close", outcome="dismissed")
    label(city, submit(5, [(500, 500)]), [], fully_labelled=True)
    label(city, submit(6, ()), [CRACK], fully_labelled=True)
    decide(city, f"reports/{city.submit(photo=lawn(), **north(0))}/ruling", ruling="dismissed")

    ZipFile(io.BytesIO(city.admin.get("/api/v1/exports/labels.zip").content)).extractall(tmp_path)
    recipe = load_recipe("fine-tune")
    photos = [sample for data in load_data(recipe, tmp_path) for sample in data.damage]
    taught = sorted((it.source, it.labels[:, 0].tolist(), all(it.labelled(recipe))) for it in photos)
    assert taught == [
        ("reviewed", [], True),
        ("reviewed", [1], True),
        ("reviewed", [2], False),
        ("reviewed_notroad", [], True),
    ]
    (box,) = (sample.labels[0, 1:] for sample in photos if sample.partly_labelled)
    assert box == pytest.approx(np.array(left["box_xyxy"]) / (480, 360, 480, 360), abs=1e-3)
