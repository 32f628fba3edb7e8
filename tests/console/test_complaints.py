"""Neither a photo, a detection nor a camera's clock buries a complaint."""

from datetime import UTC, datetime

import pytest

from roadtriage_core.context import Context
from roadtriage_core.damage import Damage
from tests.console.calls import decide, defect_of, get, north, refusal
from tests.painted import CrackModel, PaintModel, lawn, photo
from tests.serving import serving

LONG_AGO = "2020-01-01T00:00:00Z"


def report(server, picture=None, **fields):
    answer = server.admin.post("/api/v1/intake/reports", data=fields, files={"photo": picture} if picture else None)
    server.settle()
    return answer.raise_for_status().json()["id"]


def stage(server, report_id):
    return get(server, f"intake/reports/{report_id}/progress")["stage"]


def shown(server):
    return sorted((it["damage_class"], it["verified"], it["report_count"]) for it in get(server, "defects")["items"])


@pytest.mark.parametrize(("fields", "claim"), [({"damage_class": "pothole"}, [("pothole", False, 1)]), ({}, [])])
def test_a_chosen_class_stands_beside_what_was_detected(city, monkeypatch, fields, claim):
    monkeypatch.setattr(Context, "model", lambda _, name: CrackModel(name))
    report(city, photo(1), **north(0), **fields)
    assert shown(city) == [("longitudinal_crack", True, 1), *claim]


@pytest.mark.parametrize("models", [(PaintModel, CrackModel), (CrackModel, PaintModel)])
def test_claims_of_one_class_on_matched_photos_are_one_defect(city, monkeypatch, models):
    for metres, model in enumerate(models):
        monkeypatch.setattr(Context, "model", lambda _, name, model=model: model(name))
        report(city, photo(1, turn=10 * metres), damage_class="pothole", **north(metres))
    assert shown(city) == [("longitudinal_crack", True, 1), ("pothole", True, 2)]


def test_a_photo_of_no_road_is_in_review_while_its_defect_is_ranked(city):
    sent = report(city, lawn(), **north(0))
    assert (stage(city, sent), get(city, "clusters")["total"]) == ("in_review", 1)
    decide(city, f"reports/{sent}/ruling", ruling="kept")
    assert stage(city, sent) == "open"


def test_a_rescue_invents_no_class(city):
    imported = city.submit(photo=lawn(), **north(0))
    assert refusal(city.admin.post(f"/api/v1/reports/{imported}/ruling", json={"ruling": "rescued"})) == (
        422,
        "damage_class",
    )
    decide(city, f"reports/{imported}/ruling", ruling="rescued", damage_class="alligator_crack")
    assert shown(city) == [("alligator_crack", False, 1)]


@pytest.mark.parametrize(("accuracy_m", "expected"), [(200, "open"), (3000, "needs_location")])
def test_a_poor_fix_is_no_position(city, accuracy_m, expected):
    assert stage(city, report(city, accuracy_m=accuracy_m, **north(0))) == expected


def test_the_clock_starts_when_the_city_is_told(city):
    started = datetime.now(UTC)
    sent = report(city, photo(1), taken_at=LONG_AGO, **north(0))
    assert datetime.fromisoformat(get(city, f"defects/{defect_of(city, sent)}")["first_reported_at"]) >= started
    assert get(city, "lists/overdue")["total"] == 0


def test_a_cameras_clock_closes_nothing_until_a_person_agrees(city):
    repaired = defect_of(city, report(city, photo(1), **north(0)))
    decide(city, f"defects/{repaired}/close", outcome="repaired")
    late = report(city, photo(1, turn=10), taken_at=LONG_AGO, **north(1))
    (item,) = get(city, "review/flagged")["items"]
    assert (stage(city, late), item["flag"], item["defect"]["id"]) == ("in_review", "before_repair", repaired)
    assert get(city, f"defects/{defect_of(city, late)}")["recurrence_of"] == repaired
    decide(city, f"reports/{late}/ruling", ruling="before_repair")
    assert (stage(city, late), defect_of(city, late), get(city, "review/flagged")["total"]) == ("repaired", repaired, 0)
    assert get(city, "waiting")["repaired"]["longest_days"] == 0


@pytest.mark.parametrize(
    ("first", "second", "metres", "model", "recurs"),
    [
        pytest.param(None, lambda: photo(1), 3, PaintModel, True, id="only the second has a photo"),
        pytest.param(lambda: photo(1), None, 3, PaintModel, True, id="only the first has one"),
        pytest.param(None, None, 8, PaintModel, True, id="neither"),
        pytest.param(lambda: photo(1), lambda: photo(2), 3, PaintModel, True, id="the photos do not match"),
        pytest.param(lambda: photo(1), lambda: photo(1, turn=9), 40, CrackModel, True, id="another class"),
        pytest.param(None, None, 40, PaintModel, False, id="down the street"),
    ],
)
def test_new_damage_at_a_repaired_place_is_a_recurrence(city, monkeypatch, first, second, metres, model, recurs):
    repaired = defect_of(city, report(city, first and first(), **north(0)))
    repair = city.admin.post(f"/api/v1/defects/{repaired}/close", json={"outcome": "repaired"}).json()["id"]
    monkeypatch.setattr(Context, "model", lambda _, name: model(name))
    again = defect_of(city, report(city, second and second(), **north(metres)))
    assert get(city, f"defects/{again}")["recurrence_of"] == (repaired if recurs else None)
    decide(city, f"decisions/{repair}/undo")
    assert get(city, f"defects/{again}")["recurrence_of"] is None


def test_damage_that_was_known_before_its_neighbours_repair_is_no_recurrence(city):
    repaired, known = (defect_of(city, city.submit(claimed=Damage.POTHOLE, **north(metres))) for metres in (0, 5))
    decide(city, f"defects/{repaired}/close", outcome="repaired")
    assert get(city, f"defects/{known}")["recurrence_of"] is None


def test_real_photos_of_one_pothole_are_one_defect_and_recur_after_its_repair(tmp_path, data):
    """Whatever classes the shipped detector gives them."""
    with serving(tmp_path) as server:

        def defects_in(name, metres, **fields):
            sent = report(server, (data / f"sameplace/{name}.jpg").read_bytes(), **north(metres), **fields)
            return [get(server, f"defects/{it}") for it in get(server, f"reports/{sent}")["defect_ids"]]

        first, second = (
            {it["id"] for it in defects_in(name, metres, damage_class="pothole") if it["damage_class"] == "pothole"}
            for name, metres in (("fan2_28", 1000), ("fan2_29", 1003))
        )
        assert first & second
        repaired = [it["id"] for it in defects_in("fan2_09", 0)]
        for defect_id in repaired:
            decide(server, f"defects/{defect_id}/close", outcome="repaired")
        again = defects_in("fan2_10", 30)
        assert again and all(it["state"] == "open" and it["recurrence_of"] in repaired for it in again)
