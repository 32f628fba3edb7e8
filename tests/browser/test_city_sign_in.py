import socket
import subprocess
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import OUTSIDE
from tests.conftest import ROOT
from tests.serving import WITHOUT_MODELS, serving


@pytest.fixture(scope="module")
def city(browser, tmp_path_factory):
    if not (ROOT / "frontend/node_modules/oidc-provider").is_dir():
        pytest.skip("needs `npm ci` in frontend/")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"oidc_issuer": f"http://127.0.0.1:{port}", "oidc_client_id": "roadtriage"}
    settings |= {"oidc_client_secret": "secret", "oidc_groups": {"roads": ["operate"]}}
    with serving(tmp_path_factory.mktemp("data"), WITHOUT_MODELS, **settings) as server:
        script, callback = Path(__file__).with_name("provider.mjs"), f"{server.url}/sign-in/city/callback"
        command = ["node", script, str(port), callback, ROOT / "frontend"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as provider:
            try:
                assert "listening\n" in provider.stdout
                yield server
            finally:
                provider.kill()


@pytest.mark.parametrize(("group", "shown"), [("roads", "Where to send crews"), ("parks", "You are in no group")])
def test_the_providers_groups_give_the_scopes(visit, city, group, shown):
    page = visit(f"{city.url}/sign-in")
    page.route(OUTSIDE, lambda route: route.abort())  # The provider's own pages name a web font.
    page.get_by_role("link", name="Sign in with your city account").click()
    page.locator("[name=login]").fill(group)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text(shown)).to_be_visible()
    session = {"name": "roads@example.org", "scopes": ["submit", "read", "operate"]} if group == "roads" else None
    assert page.request.get(f"{city.url}/api/v1/session").json() == session


def test_an_answer_that_this_browser_did_not_ask_for_is_refused(city):
    with httpx.Client(base_url=city.url, trust_env=False) as browser:
        browser.get("/sign-in/city")
        assert browser.get("/sign-in/city/callback?code=x&state=y").headers["location"] == "/sign-in?failed=refused"
