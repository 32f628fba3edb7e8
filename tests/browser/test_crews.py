"""A supervisor plans, and a crew works through a dead spot."""

from playwright.sync_api import expect

from tests.browser.steps import PHONE, assert_accessible, confirm, defects, press, section, sign_in
from tests.console.calls import get
from tests.dispatch.calls import add_crew, add_defects, call
from tests.interfaces.support import eventually
from tests.streets.town import at


def test_a_week_is_planned_changed_and_sent(visit, server):
    add_defects(server, [(50, 3), (150, 100), (900, 0)])
    page = sign_in(visit, server)
    section(page, "Work orders")
    page.get_by_role("link", name="Crews").click()
    press(page, "Add a crew…")
    page.get_by_role("dialog").get_by_label("Name").fill("North")
    page.get_by_label("Coordinates").fill("{lat:.5f}, {lon:.5f}".format(**at(0, 0)))
    confirm(page, "Save crew")
    page.get_by_role("link", name="Plan the week").click()
    press(page, "Propose routes")
    page.locator("summary", has_text="3 stops").click()
    page.get_by_role("combobox", name="Route for").first.select_option("Left out")
    expect(page.locator("summary", has_text="Left out")).to_contain_text("1 defect")
    assert_accessible(page)
    press(page, "Send to the crews…")
    confirm(page, "Send plan")

    section(page, "Map")
    page.get_by_role("link", name="Choose defects").click()
    press(page, "Choose these 1")
    press(page, "Add to an order…")
    expect(page.get_by_role("dialog").get_by_role("combobox")).to_have_value("w-1")
    confirm(page, "Add stops")
    press(page, "Move stops…")
    page.get_by_role("checkbox").first.check()
    page.get_by_label("Move them to").select_option("A new order for North")
    confirm(page, "Move stops")
    assert sorted(it["defect_count"] for it in get(server, "work-orders")["items"]) == [1, 2]


def test_what_is_recorded_in_a_dead_spot_is_sent_once(visit, server):
    add_crew(server, "North", members=["sam"])
    call(server, "POST", "work-orders", defect_ids=add_defects(server, [(50, 3), (150, 100)]), crew="North")
    page = visit(f"{server.url}/sign-in#{server.key('crew', name='sam')}", size=PHONE)
    first, second = (page.get_by_role("listitem", name=f"Stop {number}") for number in (1, 2))
    expect(first).to_be_visible()
    assert_accessible(page)
    page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    stored = "async () => (await (await caches.open('crew')).keys()).length > document.querySelectorAll('link').length"
    eventually(lambda: page.evaluate(stored))

    page.context.set_offline(True)
    first.get_by_text("Add a photo or the material used").click()
    first.get_by_label("Material used").fill("2 bags")
    first.get_by_role("button", name="Repaired").click()
    second.get_by_role("button", name="Not found").click()
    second.get_by_role("button", name="Undo").click()
    expect(second.get_by_role("button", name="Repaired")).to_be_visible()
    page.reload()
    expect(first).to_contain_text("Not sent yet")
    assert defects(server, state="repaired") == []

    page.context.set_offline(False)
    expect(first).not_to_contain_text("Not sent yet")
    stops = get(server, "work-orders/w-1")["stops"]
    assert [(it["outcome"], it["material"], it["done_by"]) for it in stops] == [
        ("repaired", "2 bags", "sam"),
        (None,) * 3,
    ]
