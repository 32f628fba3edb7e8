import pytest

from tests.interfaces.support import INTAKE, close, decide, new_photo, new_place, post_report, progress, schedule
from tests.serving import serving


def report(server, photo=None, **fields):
    return post_report(server.anonymous, photo, "citizen-reports", **fields)


def status(server, token):
    server.settle()
    return server.anonymous.post(f"{INTAKE}/citizen-reports/status", json={"token": token})


def test_a_private_link_follows_a_report_to_its_repair(server):
    link = report(server, **new_place(), description="Outside my house", email="a@example.org").json()
    assert link["status_url"] == f"/report/status#{link['token']}"
    assert status(server, link["token"]).json()["stage"] == "open"
    schedule(server, link["id"])
    assert status(server, link["token"]).json()["message"] == "A crew is scheduled to repair the damage."
    close(server, link["id"], "repaired")
    answer = status(server, link["token"])
    assert [update["stage"] for update in answer.json()["history"]] == ["open", "scheduled", "repaired"]
    assert "house" not in answer.text and "example.org" not in answer.text
    assert [status(server, guess).status_code for guess in (link["id"], link["token"][:-1], "")] == [404] * 3


def test_a_dismissed_report_is_told_so_though_its_defect_stays(server):
    place = new_place()
    first, second = report(server, **place).json(), report(server, **place).json()
    status(server, second["token"])
    decide(server, rule={"report_id": second["id"], "ruling": "dismissed"})
    assert [update["stage"] for update in status(server, second["token"]).json()["history"]] == ["open", "no_action"]
    assert status(server, first["token"]).json()["stage"] == "open"


def test_a_retry_gets_the_same_link_and_a_stranger_another(server):
    photo, fields = new_photo(), new_place() | {"idempotency_key": "1"}
    sent, again = report(server, photo, **fields).json(), report(server, photo, **fields).json()
    stranger = report(server, **fields).json()
    assert sent == again and status(server, again["token"]).json()["id"] == sent["id"]
    assert stranger["id"] != sent["id"] and stranger["token"] != sent["token"]


def test_past_the_rate_only_a_retry_is_answered(tmp_path):
    with serving(tmp_path, ["ingest"], anonymous_reports_per_hour=1) as server:
        fields = new_place() | {"idempotency_key": "k"}
        tries = [{"lat": 1}, fields, fields, new_place()]
        answers = [report(server, **each) for each in tries]
    assert [answer.status_code for answer in answers] == [422, 201, 201, 429]
    assert "Try again in 60 min" in answers[-1].json()["detail"] and int(answers[-1].headers["retry-after"]) > 0


def test_the_form_can_be_closed(tmp_path):
    with serving(tmp_path, ["ingest"], anonymous_reports_per_hour=0) as server:
        assert report(server, **new_place()).status_code == 403


def test_past_the_size_the_answer_names_the_limit(server):
    answer = report(server, bytes(26_000_000), **new_place())
    assert answer.status_code == 413 and "25.2 MB" in answer.json()["detail"]


@pytest.mark.parametrize(("north_degrees", "closed", "distances_m"), [(0.001, 0, [112]), (0.002, 0, []), (0, 1, [])])
def test_open_defects_nearby_are_shown(server, north_degrees, closed, distances_m):
    place = new_place()
    report_id = progress(server, report(server, **place).json()["id"])["id"]
    if closed:
        close(server, report_id, "repaired")
    nearby = server.anonymous.get(f"{INTAKE}/nearby", params=place | {"lat": place["lat"] + north_degrees})
    assert [defect["distance_m"] for defect in nearby.json()] == distances_m
