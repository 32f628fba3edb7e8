"""What must hold for every route of every service, including those that are added later."""

import re

import pytest
import schemathesis
from fastapi.routing import iter_route_contexts
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from roadtriage_cli import services
from roadtriage_core.context import Context
from roadtriage_core.web import build_app
from tests.console.calls import get, new_defect, north
from tests.painted import PaintModel, photo

pytestmark = pytest.mark.slow
ANONYMOUS = {
    "GET /openapi.json",
    "GET /api/v1/intake/openapi.json",
    "GET /api/v1/session",
    "POST /api/v1/session",
    "DELETE /api/v1/session",
    "POST /api/v1/intake/citizen-reports",
    "POST /api/v1/intake/citizen-reports/status",
    "POST /api/v1/intake/citizen-reports/erase",
    "POST /api/v1/mail/state",
    "POST /api/v1/mail/confirm",
    "POST /api/v1/mail/stop",
    "GET /api/v1/intake/nearby",
    "GET /api/v1/streets/search",
    "GET /api/v1/streets/tiles/{zoom}/{x}/{y}.mvt",
}
PUBLIC_READS = re.compile(r"GET /(open311/v2/.*|static/.*|report(/status|/mail)?|sign-in(/city.*)?|crew(-worker.js)?|)")
SUBMITTING = re.compile(r"POST /open311/.*|POST /api/v1/intake/reports|GET /api/v1/intake/reports/.*/progress")
CREWS = re.compile(r"GET /api/v1/crew/today|.*/stops/.*/(outcome|photo)|PUT /api/v1/session/password")
OWN_ACCOUNT = {"PUT /api/v1/session/password"}
EXAMPLES = 5


@pytest.fixture(scope="module")
def town(new_server):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Context, "model", lambda _, name: PaintModel(name))
        with new_server() as server:
            yield server


@pytest.fixture(scope="module")
def guarded(town):
    """Taken from the routers and not from OpenAPI, which leaves some out."""
    app = build_app(town.context, [router for service in services.build(town.context) for router in service.routers])
    names = {
        f"{method} {route.path}" for route in iter_route_contexts(app.routes) for method in route.methods - {"HEAD"}
    }
    assert names > ANONYMOUS
    return sorted(name for name in names - ANONYMOUS if not PUBLIC_READS.fullmatch(name))


def served(client, names):
    def status(name):
        method, path = re.sub(r"\.\{.*?\}", ".json", name).split()
        return client.request(method, re.sub(r"\{.*?\}", "x", path)).status_code

    return [name for name in names if status(name) not in (401, 403)]


@pytest.mark.parametrize("token", [None, "rt_unknown"])
def test_every_other_route_refuses_a_caller_without_a_credential(town, guarded, token):
    assert served(town.client(token), guarded) == []


def test_a_scope_reaches_no_further_than_it_says(town, guarded):
    writes = [name for name in guarded if not name.startswith("GET") and name not in OWN_ACCOUNT]
    assert served(town.client(town.key("read")), writes) == []
    assert served(town.client(town.key("submit")), [name for name in guarded if not SUBMITTING.fullmatch(name)]) == []
    assert served(town.client(town.key("crew")), [name for name in guarded if not CREWS.fullmatch(name)]) == []
    assert served(town.admin, [name for name in guarded if name.endswith("/original")]) == []
    administration = [name for name in guarded if re.search("/(accounts|keys|webhooks)", name)]
    assert served(town.client(town.key("operate")), administration) == []
    assert served(town.admin, administration) == administration


@pytest.mark.parametrize("mode", GenerationMode)
def test_schemathesis_finds_no_server_error(town, mode):
    defect_id = new_defect(town, sender_id=mode.value, photo=photo(len(mode.value)), **north(0))
    real = {
        "defect_id": defect_id,
        "report_id": mode.value,
        "cluster_id": get(town, "map")["clusters"][0][0],
    }
    document = town.anonymous.get("/openapi.json").json()
    operations = [result.ok() for result in schemathesis.openapi.from_dict(document).get_all_operations()]
    failures = []
    for operation in operations:
        # A made-up subscription would have the server call whatever host it named.
        if "/webhooks" in operation.path and operation.body:
            continue
        if mode is GenerationMode.NEGATIVE and not (operation.body or operation.query):
            continue

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def call(case, made_up_ids):
            if not made_up_ids:  # Or nearly every call would end at 404.
                case.path_parameters = {name: real.get(name, value) for name, value in case.path_parameters.items()}
            key = {"Authorization": f"Bearer {town.token}"}
            answer = case.call(town.url, headers=key, allow_redirects=False, timeout=120)
            if answer.status_code >= 500:
                failures.append(f"{answer.status_code} from {case.as_curl_command()}")

        call()
    assert failures == []
    town.settle()  # Nothing that was accepted may break a stage.
