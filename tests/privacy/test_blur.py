import io
import zipfile

from roadtriage_core.store.photos import key_of
from tests.console.calls import get, north
from tests.painted import detail, with_person
from tests.serving import WITHOUT_MODELS

PERSON, POTHOLE, CORNER = (30, 30, 90, 130), (205, 145, 275, 215), (400, 280, 470, 350)


def test_people_are_blurred_in_all_that_leaves_and_the_original_needs_its_own_scope(city):
    report = get(city, f"reports/{city.submit(photo=with_person(1), **north(0))}")
    url = report["photo_url"]
    assert city.admin.get(f"{url}/original").status_code == 403
    original = city.client(city.key("originals", name="counsel")).get(f"{url}/original").raise_for_status().content
    assert [(it["actor"], it["action"]) for it in get(city, "history")] == [("counsel", "original_viewed")]

    city.admin.put(f"/api/v1/labels/{report['id']}", json={"boxes": [], "fully_labelled": True}).raise_for_status()
    city.settle()
    labels = zipfile.ZipFile(io.BytesIO(city.admin.get("/api/v1/exports/labels.zip").raise_for_status().content))
    [exported] = [labels.read(name) for name in labels.namelist() if name.endswith(".jpg")]
    for picture in (city.admin.get(url).content, exported):
        assert detail(picture, PERSON) < detail(original, PERSON) / 8
        assert detail(picture, POTHOLE) > detail(original, POTHOLE) * 0.8


def test_a_region_is_blurred_by_hand_and_that_is_taken_back(city):
    url = get(city, f"reports/{city.submit(photo=with_person(1), **north(0))}")["photo_url"]
    before = city.admin.get(url).content
    assert city.admin.post(f"{url}/blur", json={"box_xyxy": [0.9, 0.7, 0.8, 1]}).status_code == 422
    city.admin.post(f"{url}/blur", json={"box_xyxy": [0.8, 0.7, 1, 1]}).raise_for_status()
    assert detail(city.admin.get(url).content, CORNER) < detail(before, CORNER) / 4
    city.admin.delete(f"{url}/blur").raise_for_status()
    assert city.admin.get(url).content == before


def test_no_picture_is_served_before_it_has_been_blurred(new_server):
    with new_server(WITHOUT_MODELS) as server:
        sent = server.admin.post("/api/v1/intake/reports", data=north(0), files={"photo": with_person(1)}).json()
        [report] = get(server, "reports")["items"]
        assert report["id"] == sent["id"]
        assert server.admin.get(f"/api/v1/photos/{key_of(with_person(1))}").is_client_error
