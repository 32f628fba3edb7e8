"""How soon the console's map is usable with every Houston request open, in a browser with an empty cache."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from benchmarks.chromium import chromium
from benchmarks.serve import import_houston, started

VISITS = 5
# Each is noted by the page's own clock, which starts with the navigation, at the first frame that shows it.
MILESTONES = {
    "ranked list shown": (".rows .row", ""),
    "map usable: rank markers shown, and it pans and zooms": (".markers a", "2 s"),
    "every cluster drawn": (".map:has(.markers a) .map-canvas[aria-busy=false]", ""),
}
_WATCH = f"""
window.reached = {[selector for selector, _ in MILESTONES.values()]}.map((selector) => new Promise((done) => {{
  const look = () => (document.querySelector(selector) ? done(performance.now() / 1000) : requestAnimationFrame(look));
  look();
}}));
"""


def run(data: Path) -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name, started(Path(name) / "data") as server:
        import_houston(server.api, data)
        return measure(server.url, server.token)


def measure(url: str, token: str) -> list[tuple[str, str, str]]:
    with chromium() as browser:
        visits = [_visit(browser, url, token) for _ in range(VISITS)]
    return [
        (f"{what} (median of {VISITS}; slowest)", f"{median(seconds):.2f} s; {max(seconds):.2f} s", target)
        for (what, (_, target)), seconds in zip(MILESTONES.items(), zip(*visits, strict=True), strict=True)
    ]


def _visit(browser: Browser, url: str, token: str) -> list[float]:
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.request.post(f"{url}/api/v1/session", data={"token": token}, fail_on_status_code=True)
        page = context.new_page()
        page.add_init_script(_WATCH)
        time.sleep(1)  # The new tab's own start is not the page's doing.
        page.goto(url, wait_until="commit")
        page.locator(".markers a").first.wait_for()
        seconds: list[float] = page.evaluate("Promise.all(reached)")
        return seconds
