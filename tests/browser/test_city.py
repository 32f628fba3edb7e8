"""From an empty start to a councillor's report, on the city's own files."""

import re

from playwright.sync_api import expect

from roadtriage_core.context import Context
from tests.browser.steps import PHONE, assert_accessible, confirm, defects, pixels_of, press, section, sign_in
from tests.dispatch.calls import add_defects
from tests.painted import PaintModel
from tests.serving import serving
from tests.streets.surveys import road, survey
from tests.streets.town import DISTRICTS, STREETS, load


def choose_file(page, kind, content):
    press(page, f"Load {kind}…")
    page.locator("[name=file]").set_input_files(
        {"name": f"{kind}.geojson", "mimeType": "text/plain", "buffer": content}
    )


def test_the_first_steps_lead_to_addresses_districts_and_reports(visit, server):
    add_defects(server, [(50, 3), (150, 100)])
    page = sign_in(visit, server)
    page.get_by_label("What the city is called").fill("Elmford")
    press(page, "Save and go on")
    choose_file(page, "streets", DISTRICTS)
    expect(page.get_by_role("alert")).to_contain_text("lines")
    press(page, "Go back")
    choose_file(page, "streets", STREETS)
    name = page.get_by_role("combobox", name=re.compile("^Name"))
    expect(name).to_have_value("FULL_NAME")
    name.select_option("OLD")
    expect(page.get_by_text("As in ELM ST")).to_be_visible()
    assert_accessible(page)
    press(page, "Load file")
    choose_file(page, "districts", DISTRICTS)
    with page.expect_navigation():
        press(page, "Load file")
    assert {it["street"] for it in defects(server)} == {"ELM ST", "OAK ST"}

    page.get_by_role("combobox", name="Search").fill("150 elm street, elmford")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="The history of this place").click()
    expect(page.get_by_text("Report p50-3")).to_be_visible()
    press(page, "Legal hold…")
    page.get_by_label("Reason").fill("Claim 7")
    confirm(page, "Place hold")
    assert_accessible(page)

    page.get_by_role("link", name="Districts").click()
    page.get_by_role("combobox", name="District").select_option("Harbour")
    expect(page.get_by_role("heading", name="Road repairs: Harbour")).to_be_visible()
    assert_accessible(page)
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) == 1
    section(page, "Reports")
    expect(page.locator("article code")).to_have_text(["p150-100"])

    page.get_by_role("link", name="say how long to keep them").click()
    expect(page.get_by_role("cell", name="Claim 7")).to_be_visible()
    page.get_by_label("Blurred photos").fill("3")
    press(page, "Review and save…")
    expect(page.locator("label:has([name=previews_days]) + [role=alert]")).to_contain_text("at least as long")
    page.get_by_label("Blurred photos").fill("")
    press(page, "Review and save…")
    confirm(page, "Save policy")
    expect(page.get_by_role("region", name="First steps")).to_be_hidden()
    assert_accessible(page)


def test_a_resident_reports_by_address_in_spanish_on_the_citys_map(visit, server):
    load(server, "streets", STREETS)
    [known] = add_defects(server, [(110, 100)])
    page = visit(f"{server.url}/report", size=PHONE, locale="es-MX", webgl=True)
    with page.expect_response(re.compile(r"/tiles/15/")):
        page.get_by_role("combobox").fill("oak and second")
        page.get_by_role("option").click()
    page.locator(f"[name=same_as][value={known}]").check()
    page.locator("[name=description]").fill("Muy hondo")
    page.locator("[name=coordinates]").press("Enter")
    page.reload()
    expect(page.locator("[name=description]")).to_have_value("Muy hondo")
    expect(page.locator(f"[name=same_as][value={known}]")).to_be_checked()
    assert_accessible(page)
    assert [it["report_count"] for it in defects(server)] == [1]
    page.locator("form > .actions > button").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("^Su "))
    assert [it["report_count"] for it in defects(server)] == [2]


def test_the_streets_are_coloured_by_condition_and_a_budget_becomes_a_programme(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name))
    with serving(tmp_path) as server:
        load(server, "streets", STREETS)
        survey(server, 1, {east_m: road(east_m, east_m < 90) for east_m in range(0, 200, 25)})
        page = sign_in(visit, server, webgl=True)
        section(page, "Condition")
        expect(page.locator(".legend")).to_contain_text("Sound")
        assert len(pixels_of(page, (0x14, 0x68, 0x3C))) > 100
        page.get_by_role("link", name="Programme").click()
        press(page, "Treatments…")
        page.get_by_label("Below: overlay").fill("80")
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("overlap")
        page.get_by_label("Below: overlay").fill("55")
        confirm(page, "Save")
        page.get_by_label("Budget").fill("200 000")
        press(page, "Propose")
        page.get_by_role("link", name="Elm St").click()
        expect(page.get_by_role("button", name="Enlarge the photo")).to_have_count(4)
        assert_accessible(page)
