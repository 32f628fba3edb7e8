import re

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import PROGRAM, chromium
from tests.serving import WITHOUT_MODELS, serving

PATIENCE_MS = 90_000
OUTSIDE = re.compile(r"^(https?|wss?)://(?!127\.0\.0\.1[:/])")
NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"


@pytest.fixture(scope="package")
def browser():
    if PROGRAM is None:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a page as a new visitor. The test fails on a script error, a breach of the CSP or an outside request.

    WebGL is off unless asked for, since drawing it in software is slow, and all but the map must work without it.
    """
    contexts, faults = [], []

    def open_page(url, *, webgl=False, size=(1100, 700), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(context := browser.new_context(viewport=viewport, reduced_motion="reduce", **options))
        context.set_default_timeout(PATIENCE_MS)
        context.route(OUTSIDE, lambda route: (faults.append(route.request.url), route.abort()))
        context.on("weberror", lambda event: faults.append(event.error.stack or str(event.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        if not webgl:
            context.add_init_script(NO_WEBGL)
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def server(browser, tmp_path):
    with serving(tmp_path / "data", WITHOUT_MODELS) as running:
        yield running


@pytest.fixture
def server_with_models(browser, tmp_path):
    with serving(tmp_path / "data") as running:
        yield running
