"""Undo, stale views, shared filters and the city's time."""

import re

from playwright.sync_api import expect

from tests.browser.steps import assert_accessible, confirm, defects, import_rows, press, section, sign_in

MIXED = [(f"m{step}", 41.88 + step / 2000, -87.72, kind) for step, kind in enumerate(["pothole", "crack", "crack"])]


def at_a_defect(visit, server):
    import_rows(server, MIXED[:1])
    [defect] = defects(server)
    page = sign_in(visit, server)
    page.goto(f"{server.url}/#/defects/{defect['id']}")
    return page, defect


def test_a_decision_is_undone_from_its_message_and_from_the_history(visit, server):
    page, _ = at_a_defect(visit, server)
    press(page, "Change class…")
    page.get_by_role("dialog").get_by_role("combobox").select_option("alligator_crack")
    confirm(page, "Change class")
    expect(page.get_by_role("heading", name="Alligator crack")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_role("heading", name="Pothole")).to_be_visible()
    press(page, "Close…")
    confirm(page, "Close defect")
    section(page, "Oversight")
    press(page, "Undo: Close repaired")
    expect(page.get_by_text("Undone", exact=True)).to_have_count(2)
    assert_accessible(page)
    assert [it["damage_class"] for it in defects(server)] == ["pothole"]


def test_a_stale_view_is_told_what_changed(visit, server):
    page, defect = at_a_defect(visit, server)
    press(page, "Close…")
    other = server.client(server.key("operate", name="night shift"))
    other.post(f"/api/v1/defects/{defect['id']}/reclassify", json={"damage_class": "alligator_crack"})
    expect(page.locator("main h1")).to_have_text("Alligator crack")
    press(page, "Close defect")
    expect(page.get_by_role("alert")).to_contain_text("night shift: reclassify alligator crack")
    assert len(defects(server)) == 1
    confirm(page, "Close defect")
    assert len(defects(server, state="repaired")) == 1


def test_a_filtered_view_is_shared_by_its_address(visit, server):
    import_rows(server, MIXED)
    page = sign_in(visit, server)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Longitudinal crack").check()
    expect(page).to_have_url(re.compile(r"\?damage_class=longitudinal_crack$"))
    shared = sign_in(visit, server)
    shared.goto(page.url)
    shared.reload()
    expect(shared.locator("dt:text-is('Defects') + dd")).to_have_text("2")
    shared.get_by_role("link", name="Defects", exact=True).click()
    expect(shared.locator(".row")).to_have_count(2)
    section(shared, "Oversight")
    export = shared.get_by_role("link", name="defects.geojson").get_attribute("href")
    assert len(shared.request.get(server.url + export).json()["features"]) == 2


def test_the_city_is_asked_for_its_zone_and_every_reader_sees_its_time(visit, server):
    page = sign_in(visit, server, timezone_id="America/Chicago")
    expect(page.get_by_label("The city's time zone")).to_have_value("America/Chicago")
    with page.expect_navigation():
        press(page, "Save and go on")
    expect(page.get_by_role("heading", name="Where to send crews")).to_be_visible()
    expect(page.get_by_label("The city's time zone")).to_have_count(0)
    import_rows(server, MIXED[:1])
    [defect] = defects(server)
    assert defect["first_reported_at"] == "2026-01-05T06:00:00Z"
    far = sign_in(visit, server, timezone_id="Pacific/Honolulu")
    far.goto(f"{server.url}/#/defects/{defect['id']}")
    expect(far.get_by_text("5 Jan 2026").first).to_be_visible()
    press(far, "Close…")
    far.get_by_label("Repaired at").fill("2026-07-01T09:00")
    confirm(far, "Close defect")
    assert defects(server, state="repaired")[0]["closed_at"] == "2026-07-01T14:00:00Z"
