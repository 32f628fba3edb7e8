import re
import socket

import sqlalchemy as sql
from playwright.sync_api import expect

from roadtriage_notify.tables import mail_subscriptions
from tests.browser.steps import PHONE, assert_accessible, defects, import_rows, jpeg, press, tab_to
from tests.interfaces.support import post_report
from tests.serving import WITHOUT_MODELS, serving

HERE = {"lat": 41.88, "lon": -87.72}
COORDINATES = [
    ("", None),
    ("41.88, -87.72", HERE),
    (" (41.88,-87.72) ", HERE),
    ("41,88; -87,72", HERE),
    ("41,88, -87,72", HERE),
    ("41.88\t\N{MINUS SIGN}87.72", HERE),
    ("41.88° N, 87.72° W", HERE),
    ("87.72w 41.88n", HERE),
    ("41,88", None),
    ("41.88 N 87.72 S", None),
    ("141.88, -87.72", None),
    ("41°52'48\"N 87°43'12\"W", None),
]


def test_coordinates_are_read_as_people_type_them(visit, server):
    page = visit(f"{server.url}/sign-in")
    parse = "async (texts) => texts.map((await import('/static/shared/coordinates.js')).parseCoordinates)"
    texts = [text for text, _ in COORDINATES]
    assert list(zip(texts, page.evaluate(parse, texts), strict=True)) == COORDINATES


def test_the_form_works_by_keyboard_and_shows_what_is_known_nearby(visit, server):
    import_rows(server, [("known", 41.8802, -87.72, "pothole")])
    page = visit(f"{server.url}/report", size=PHONE)
    tab_to(page, page.get_by_role("button", name="Send report"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Place the pin")
    expect(page.get_by_label("Coordinates")).to_be_focused()
    page.keyboard.type("41,88; -87,72")
    expect(page.get_by_text("A pothole, 22 m away")).to_be_visible()
    assert_accessible(page)
    tab_to(page, page.get_by_label("A pothole", exact=True))
    page.keyboard.press("ArrowDown")
    tab_to(page, page.get_by_role("button", name="Send report"))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your private link")).to_have_value(re.compile("status#."))
    [sent] = defects(server, damage_class="longitudinal_crack")
    assert (sent["lat"], sent["lon"]) == (41.88, -87.72)


def test_the_device_places_the_pin_and_a_tap_moves_it(visit, server):
    device = {"geolocation": {"latitude": 41.88, "longitude": -87.72, "accuracy": 12}, "permissions": ["geolocation"]}
    page = visit(f"{server.url}/report", webgl=True, size=PHONE, **device)
    press(page, "Pin the centre")
    expect(page.get_by_label("Coordinates")).to_have_value("")  # The whole world is in view.
    press(page, "Use my position")
    expect(page.get_by_label("Coordinates")).to_have_value("41.880000, -87.720000")
    expect(page.locator(".maplibregl-ctrl-scale")).to_have_text(re.compile(r"^\d\d\sm$"))
    assert_accessible(page)
    page.locator("canvas").click(position={"x": 60, "y": 60})
    expect(page.get_by_label("Coordinates")).not_to_have_value("41.880000, -87.720000")
    press(page, "Send report")
    expect(page.get_by_role("heading", name="Keep this link")).to_be_visible()
    [sent] = defects(server)
    assert 0 < sent["lat"] - 41.88 < 0.001 and -0.001 < sent["lon"] + 87.72 < 0


def test_a_refusal_or_a_lost_answer_costs_nothing(visit, server):
    page = visit(f"{server.url}/report")
    page.get_by_label("Coordinates").fill("41.88, -87.72")
    page.get_by_label("Description").fill("Deep, by the school")
    page.locator("[name=photo]").set_input_files(jpeg("notes.jpg", b"not a picture"))
    press(page, "Send report")
    expect(page.locator(".dropzone + [role=alert]")).to_contain_text("not a photo")
    page.locator("[name=photo]").set_input_files([])

    page.route("**/citizen-reports", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "Send report")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.get_by_label("Description").fill("Deeper")
    press(page, "Send report")
    expect(page.get_by_role("heading", name="Keep this link")).to_be_visible()
    assert [each["description"] for each in server.admin.get("/api/v1/reports").json()["items"]] == ["Deeper"]

    server.admin.post(f"/api/v1/defects/{defects(server)[0]['id']}/close", json={"outcome": "repaired"})
    server.settle()
    page.reload()
    press(page, "It is still broken…")
    press(page, "Send")
    expect(page.get_by_role("button", name="It is still broken…")).to_have_count(0)
    press(page, "Erase my details…")
    press(page, "Erase for good")
    expect(page.get_by_text("have been erased")).to_be_visible()
    assert server.admin.get("/api/v1/totals").json()["disputed_repairs"] == 1

    page.goto(page.url[:-3])
    expect(page.get_by_role("alert")).to_contain_text("No report has this link")


def test_the_link_in_the_mail_confirms_and_stops_it(visit, tmp_path):
    mail = {"mail_from": "roads@example.org", "public_url": "http://127.0.0.1"}
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        with serving(tmp_path, WITHOUT_MODELS, smtp_url=f"smtp://127.0.0.1:{down.getsockname()[1]}", **mail) as server:
            post_report(server.anonymous, None, "citizen-reports", email="ana@example.org", **HERE)
            server.settle()
            [mailing] = server.rows(sql.select(mail_subscriptions))
            page = visit(f"{server.url}/report/mail#{mailing.token}", size=PHONE)
            press(page, "Yes, write to me")
            press(page, "Stop the mail")
            expect(page.get_by_text("You get no more mail")).to_be_visible()
            assert_accessible(page)
