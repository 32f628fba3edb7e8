import csv
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from roadtriage_console.page import write_page
from roadtriage_ingest.demo import draw_scene
from tests.browser.steps import MARKUP, PHONE, assert_accessible, assert_stays_text, pixels_of, press, section

POTHOLE_RGB, BASE_MAP_RGB = (209, 36, 47), (0, 200, 0)


@pytest.fixture(scope="module")
def out(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "hole.jpg").write_bytes(draw_scene(10))
    (folder / "empty.jpg").touch()
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ("id", "photo", "lat", "lon", "class"),
                (MARKUP, "hole.jpg", 41.880, -87.720, ""),
                ("second", "", 41.881, -87.720, "pothole"),
                ("third", "", 41.880, -87.721, "alligator crack"),
                ("far", "", 41.900, -87.700, "pothole"),
                ("broken", "empty.jpg", 41.880, -87.720, ""),
            ]
        )
    command = [sys.executable, "-m", "roadtriage_cli", "run", folder / "in.csv", "--out", folder / "out #1 é"]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "out #1 é"


def reports(out):
    return [json.loads(line) for line in (out / "reports.jsonl").read_text().splitlines()]


def test_the_lists_lead_from_a_rank_to_the_boxes_on_its_photo_without_webgl(visit, out):
    page = visit((out / "index.html").as_uri())
    expect(page.get_by_text("The map needs WebGL")).to_be_visible()
    ranked = [each["properties"] for each in json.loads((out / "clusters.geojson").read_text())["features"]]
    expect(page.locator(".row .score")).to_have_text([f"{each['priority']:g}priority" for each in ranked])
    assert_accessible(page)
    page.get_by_role("link", name="Lone potholes").click()
    expect(page.locator(".row")).to_have_count(1)
    page.go_back()
    page.get_by_role("link", name="Rank 1").click()
    expect(page.get_by_role("row", name="Alligator crack")).to_contain_text("0.3")
    page.locator(".row:has(img)").first.click()
    assert_stays_text(page)

    report, photo = reports(out)[0], page.locator(".photo")
    expect(photo.locator("img")).to_have_js_property("naturalWidth", report["width"])
    frame, box = photo.bounding_box(), photo.locator(".box").first.bounding_box()
    scale = report["width"] / frame["width"]
    left, top = (box["x"] - frame["x"]) * scale, (box["y"] - frame["y"]) * scale
    drawn_xyxy = [left, top, left + box["width"] * scale, top + box["height"] * scale]
    assert drawn_xyxy == pytest.approx(report["detections"][0]["box_xyxy"], abs=2)
    page.get_by_label("Road mask").check()
    expect(photo.locator(".mask img")).not_to_have_js_property("naturalWidth", 0)
    press(page, "Enlarge the photo")
    page.get_by_role("dialog").get_by_role("slider").fill("1")
    expect(page.locator(".box")).to_have_count(0)


def test_every_report_is_listed_with_its_reason(visit, out):
    page = visit((out / "index.html").as_uri(), size=PHONE)
    section(page, "Reports")
    expect(page.locator(".report code")).to_have_text([report["id"] for report in reports(out)])
    assert_accessible(page)
    page.get_by_role("link", name="Unreadable").click()
    expect(page.locator(".report")).to_contain_text([reports(out)[-1]["reason"]])
    page.get_by_role("link", name="All").click()
    page.get_by_role("searchbox").fill("THIRD")
    expect(page.locator(".report code")).to_have_text(["third"])


class BaseMap(BaseHTTPRequestHandler):
    def do_GET(self):
        layer = {"id": "land", "type": "background", "paint": {"background-color": f"rgb{BASE_MAP_RGB}"}}
        self.send_response(200 if self.path == "/style.json" else 503)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()
        self.wfile.write(json.dumps({"version": 8, "sources": {}, "layers": [layer]}).encode())


@pytest.fixture
def base_map():
    with HTTPServer(("127.0.0.1", 0), BaseMap) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("style", "shown"), [("style.json", True), ("down.json", False)])
def test_the_map_draws_defects_whether_or_not_the_base_map_answers(visit, out, base_map, tmp_path, style, shown):
    folder = shutil.copytree(out, tmp_path / "out")
    write_page(folder, {"base_map_url": f"{base_map}/{style}", "notice": MARKUP, "timezone": "UTC"})
    page = visit("about:blank", webgl=True, size=(900, 500))
    with page.expect_response(f"{base_map}/{style}"):
        page.goto((folder / "index.html").as_uri())
    assert_stays_text(page)
    page.locator(".markers").get_by_role("link", name="Rank 1").click()
    expect(page.get_by_role("heading", name="Why it ranks here")).to_be_visible()
    expect(page.locator(".markers a")).to_have_count(0)
    assert bool(len(pixels_of(page, BASE_MAP_RGB))) == shown
    y, x = pixels_of(page, POTHOLE_RGB)[-1]
    page.mouse.click(x, y)
    expect(page.get_by_role("heading", name="Pothole")).to_be_visible()


def test_a_run_with_nothing_to_rank_says_so(visit, tmp_path):
    for name in ("reports.jsonl", "defects.geojson", "clusters.geojson"):
        (tmp_path / name).touch()
    write_page(tmp_path, {"timezone": "UTC"})
    expect(visit((tmp_path / "index.html").as_uri()).get_by_text("Nothing to rank")).to_be_visible()
