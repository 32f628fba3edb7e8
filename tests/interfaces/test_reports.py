import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
import sqlalchemy as sql
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core.store.photos import LostPhotoError, key_of
from roadtriage_core.text import storable
from roadtriage_ingest.reporting.form import MAX_PHOTO_BYTES
from roadtriage_ingest.tables import reports
from tests.interfaces.support import INTAKE, RANKED, new_photo, new_place, post_report, progress

HERE = {"lat": 10, "lon": 20}


def row(server, report_id):
    return server.rows(sql.select(reports).where(reports.c.id == report_id))[0]


def test_a_report_is_stored_before_it_is_answered(server):
    photo = new_photo()
    answer = post_report(server.admin, photo, **new_place(), taken_at="2020-05-01T12:00:00+02:00")
    stored = row(server, answer.json()["id"])
    assert answer.status_code == 201
    assert server.context.photos.original(stored.photo_key) == photo
    assert stored.taken_at.isoformat() == "2020-05-01T10:00:00+00:00"
    assert progress(server, stored.id)["stage"] in RANKED


@pytest.mark.parametrize(
    ("fields", "claimed"),
    [
        ({}, "pothole"),
        ({"asset": "", "damage_class": " ", "accuracy_m": ""}, "pothole"),
        ({"asset": "bridge"}, "concrete_crack"),
        ({"damage_class": "alligator_crack"}, "alligator_crack"),
    ],
)
def test_a_report_always_claims_damage(server, fields, claimed):
    report_id = post_report(server.admin, **new_place(), **fields).json()["id"]
    assert [defect["damage_class"] for defect in progress(server, report_id)["defects"]] == [claimed]


def test_a_form_with_no_file_chosen_has_no_photo(server):
    part = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'
    body = part.format("photo", '; filename=""', "") + part.format("address", "", "Main Street") + "--b--\r\n"
    headers = {"content-type": "multipart/form-data; boundary=b"}
    assert server.admin.post(f"{INTAKE}/reports", content=body, headers=headers).status_code == 201


@pytest.mark.parametrize(
    ("photo", "fields", "field"),
    [
        (None, {"description": "Somewhere"}, "lat"),
        (None, {"lat": 10}, "lon"),
        (None, {"lat": 91, "lon": 0}, "lat"),
        (None, {"lat": 10, "lon": "nan"}, "lon"),
        (None, {"lat": 0, "lon": 0}, "lat"),
        (None, HERE | {"long": 20}, "long"),
        (None, HERE | {"asset": "tunnel"}, "asset"),
        (None, HERE | {"asset": "bridge", "damage_class": "pothole"}, "damage_class"),
        (None, HERE | {"taken_at": "0001-01-01T00:00:00+05:00"}, "taken_at"),
        (None, HERE | {"description": "x" * 10_001}, "description"),
        (b"", HERE, "photo"),
        (b"not a photo", HERE, "photo"),
        (new_photo()[:2000], HERE, "photo"),
    ],
    ids=lambda value: f"{len(value)} bytes" if isinstance(value, bytes) else None,
)
def test_a_bad_report_is_refused_by_field(server, photo, fields, field):
    before = len(server.rows(sql.select(reports.c.id)))
    answer = post_report(server.admin, photo, **fields)
    assert (answer.status_code, answer.json()["field"]) == (422, field)
    assert len(server.rows(sql.select(reports.c.id))) == before


def test_a_photo_over_the_limit_is_refused(server):
    answer = post_report(server.admin, bytes(MAX_PHOTO_BYTES + 1), **HERE)
    assert (answer.status_code, answer.json()["field"]) == (413, "photo")


def test_a_key_names_one_report_of_one_sender(server):
    first, second = (server.client(server.key("submit", name=name)) for name in ("first", "second"))
    fields = new_place() | {"idempotency_key": "a/b c?#é"}
    sent, again, other = (post_report(client, **fields) for client in (first, first, second))
    assert (sent.status_code, again.status_code, other.status_code) == (201, 200, 201)
    assert again.json() == {"id": sent.json()["id"], "repeat": True} and other.json()["id"] != sent.json()["id"]
    assert re.fullmatch(r"[a-z0-9-]+", sent.json()["id"])

    changed = post_report(first, photo := new_photo(), **fields)
    assert (changed.status_code, changed.json()["field"]) == (409, "idempotency_key")
    with pytest.raises(LostPhotoError):
        server.context.photos.original(key_of(photo))

    own, unknown = (f"{INTAKE}/reports/{name}/progress" for name in (sent.json()["id"], "r-0"))
    assert first.get(own).status_code == 200
    assert (second.get(own).status_code, second.get(own).json()) == (404, second.get(unknown).json())


def test_the_key_may_be_a_header(server):
    client, place = server.client(server.token), new_place()
    client.headers["Idempotency-Key"] = "in-a-header"
    assert [post_report(client, **place).status_code for _ in range(2)] == [201, 200]


def test_tries_that_race_store_one_report(server):
    fields, photo = new_place() | {"idempotency_key": "raced"}, new_photo()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: post_report(server.admin, photo, **fields), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    assert server.context.photos.original(row(server, answers[0].json()["id"]).photo_key) == photo


@pytest.mark.parametrize(("photo", "count"), [(new_photo(), 1), (None, 2)], ids=["photo", "words"])
def test_without_a_key_only_the_same_photo_is_a_repeat(server, photo, count):
    place = new_place()
    assert len({post_report(server.admin, photo, **place).json()["id"] for _ in range(2)}) == count


def test_text_is_kept_as_text(server):
    report_id = post_report(server.admin, **new_place(), description="<b>Deep</b>\0 🕳\n'; --", name="Zoë").json()["id"]
    said = server.admin.get(f"{INTAKE}/reports/{report_id}/reporter").json()
    assert (said["description"], said["name"]) == ("<b>Deep</b>\ufffd 🕳\n'; --", "Zoë")
    assert (said["channel"], said["sender"]) == ("rest", "operator")


@given(st.text(st.characters() | st.sampled_from("\0\x0b\ud800\uffff")))
def test_any_text_becomes_fit_for_xml(text):
    element = ElementTree.Element("a", text=storable(text))
    assert ElementTree.fromstring(ElementTree.tostring(element, "utf-8")).get("text") == storable(text)


@pytest.mark.parametrize("photo", [None, new_photo()], ids=["address", "photo"])
def test_an_operator_gives_a_report_its_position(server, photo):
    report_id, place = post_report(server.admin, photo, address="By the school").json()["id"], new_place()
    path = f"{INTAKE}/reports/{report_id}/position"
    assert progress(server, report_id)["stage"] == "needs_location"
    assert server.admin.put(path, json={"lat": 0, "lon": 0}).status_code == 422
    assert [server.admin.put(path, json=pin).status_code for pin in (place, place, HERE)] == [204, 204, 409]
    after = progress(server, report_id)
    assert after["stage"] in (RANKED if photo else ["open"]) and after["lat"] == place["lat"]
