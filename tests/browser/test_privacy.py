from playwright.sync_api import expect

from roadtriage_core.context import Context
from tests.browser.steps import assert_accessible, confirm, press, section, sign_in
from tests.console.calls import get, north
from tests.interfaces.support import post_report
from tests.painted import PaintModel, detail, lawn, photo
from tests.serving import serving

MIDDLE = (200, 150, 280, 210)


def test_an_operator_blurs_by_hand_undoes_an_answer_and_erases_a_person(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(Context, "model", lambda _, name: PaintModel(name))
    with serving(tmp_path) as server:
        ids = [
            post_report(server.admin, picture, name="Ann Lee", email=f"ann{at}@example.org", **north(500 * at)).json()[
                "id"
            ]
            for at, picture in enumerate([photo(1), lawn()])
        ]
        server.settle()
        page, url = sign_in(visit, server), get(server, f"reports/{ids[0]}")["photo_url"]
        before = detail(server.admin.get(url).content, MIDDLE)
        page.goto(f"{server.url}/#/reports/id/{ids[0]}")
        press(page, "Blur…")
        press(page, "Add a region")
        with page.expect_navigation():
            press(page, "Blur")
        assert detail(server.admin.get(url).content, MIDDLE) < before / 3

        section(page, "Review")
        expect(page.get_by_text("It counts for no defect")).to_be_visible()
        page.keyboard.press("d")
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        page.keyboard.press("u")
        expect(page.get_by_text("Does this photo show a road?")).to_be_visible()

        section(page, "Privacy")
        page.get_by_label("Name", exact=True).fill("ann lee")
        press(page, "Find")
        page.get_by_label("ann1@example.org").uncheck()
        assert_accessible(page)
        with page.expect_download():
            press(page, "Export")
        press(page, "Erase…")
        confirm(page, "Erase for good")
        assert [get(server, f"intake/reports/{it}/reporter")["name"] for it in ids] == [None, "Ann Lee"]
