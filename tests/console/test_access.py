from datetime import UTC, datetime, timedelta

import pytest

from roadtriage_console.access.sessions import PASSWORD_TRIES
from roadtriage_console.tables import accounts
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.web.credentials import Kind, issue
from tests.console.calls import get, refusal
from tests.interfaces.support import eventually
from tests.serving import serving

PASSWORD = "twelve lettérs or more"


def signed_in(server, **body):
    browser = server.client()
    browser.post("/api/v1/session", json=body).raise_for_status()
    return browser


def account(server, name, **fields):
    server.admin.post("/api/v1/accounts", json={"name": name, "password": PASSWORD} | fields).raise_for_status()
    return signed_in(server, name=name, password=PASSWORD)


def works(client):
    return client.get("/api/v1/cursor").status_code == 200


def test_an_account_signs_in_however_a_keyboard_spells_it_and_signs_out(server):
    account(server, "Élise")
    browser = signed_in(server, name=" E\u0301LISE ", password=PASSWORD.replace("é", "e\u0301"))
    assert browser.get("/api/v1/session").json() == {"name": "élise", "scopes": ["submit", "read", "operate"]}
    copy = server.client()
    copy.cookies = browser.cookies
    browser.delete("/api/v1/session")
    assert not works(copy)
    assert browser.get("/api/v1/session").json() is None


def test_the_cookie_is_hidden_from_scripts_and_no_secret_is_stored(server):
    answer = server.client().post("/api/v1/session", json={"token": f" {server.token}\n"})
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))
    account(server, "stored")
    stored = repr(server.rows(credentials.select()) + server.rows(accounts.select()))
    assert not any(secret in stored for secret in (server.token, PASSWORD, *answer.cookies.values()))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({}, (422, "name")),
        ({"name": "nobody"}, (422, "password")),
        ({"name": "nobody", "password": PASSWORD}, (401, "password")),
        ({"token": "rt_0"}, (401, "token")),
    ],
)
def test_a_failed_sign_in_names_the_field(server, body, expected):
    assert refusal(server.client().post("/api/v1/session", json=body)) == expected


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("accounts", {"name": "a", "password": "short"}, (422, "password")),
        ("accounts", {"name": "Operator", "password": PASSWORD}, (409, "name")),
        ("accounts", {"name": "(command line)", "password": PASSWORD}, (422, "name")),
        ("keys", {"name": "a", "scopes": []}, (422, "scopes")),
        ("keys", {"name": "a", "scopes": ["root"]}, (422, "scopes.0")),
    ],
)
def test_a_bad_account_or_key_is_refused(server, path, body, expected):
    assert refusal(server.admin.post(f"/api/v1/{path}", json=body)) == expected


@pytest.mark.parametrize(
    ("method", "body"), [("PATCH", {"scopes": ["read"]}), ("PATCH", {"password": PASSWORD * 2}), ("DELETE", None)]
)
def test_changing_an_account_ends_its_sessions(server, method, body):
    name = f"changed-{method}-{len(str(body))}".lower()
    browser = account(server, name)
    assert works(browser)
    server.admin.request(method, f"/api/v1/accounts/{name}", json=body).raise_for_status()
    assert not works(browser)


def test_a_new_password_needs_the_old_one_and_ends_other_sessions(server):
    here, elsewhere = account(server, "own"), signed_in(server, name="own", password=PASSWORD)
    change = {"current": "wrong", "new": PASSWORD * 2}
    assert refusal(here.put("/api/v1/session/password", json=change)) == (403, "current")
    here.put("/api/v1/session/password", json=change | {"current": PASSWORD}).raise_for_status()
    assert (works(here), works(elsewhere)) == (True, False)
    assert works(signed_in(server, name="own", password=PASSWORD * 2))


def test_a_key_is_shown_once_and_its_revocation_ends_its_sessions(server):
    key = server.admin.post("/api/v1/keys", json={"name": "gis", "scopes": ["read"]}).json()
    clients = [server.client(key["token"]), signed_in(server, token=key.pop("token"))]
    [listed] = [it for it in get(server, "keys") if it["id"] == key["id"]]
    assert listed == key | {"last_used_at": listed["last_used_at"]} and listed["last_used_at"]
    assert all(map(works, clients))
    server.admin.delete(f"/api/v1/keys/{key['id']}").raise_for_status()
    assert not any(map(works, clients))
    history = get(server, "history", subject_id=key["id"])
    assert [(it["actor"], it["action"]) for it in history] == [("operator", "key_revoked"), ("operator", "key_created")]


def test_a_link_works_once_and_a_session_until_it_expires(server):
    with server.context.database.write() as connection:
        _, link = issue(connection, Kind.LINK, "linked", ["read"])
    assert not works(server.client(link))
    browser = signed_in(server, token=link)
    assert works(browser)
    assert server.client().post("/api/v1/session", json={"token": link}).status_code == 401
    with server.context.database.write() as connection:
        connection.execute(
            credentials.update().where(credentials.c.name == "linked").values(expires_at=datetime.now(UTC))
        )
    assert not works(browser)


def test_password_attempts_are_limited_whatever_address_a_caller_claims(tmp_path):
    with serving(tmp_path, ["console"]) as server:
        answers = [
            server.anonymous.post(
                "/api/v1/session", json={"name": "a", "password": "b"}, headers={"X-Forwarded-For": f"192.0.2.{n}"}
            )
            for n in range(PASSWORD_TRIES + 1)
        ]
        assert [answer.status_code for answer in answers] == [401] * PASSWORD_TRIES + [429]
        assert int(answers[-1].headers["Retry-After"]) > 0
        assert works(signed_in(server, token=server.token))


def test_a_key_expires(server):
    wanted = {"name": "contractor", "scopes": ["read"]}
    assert server.admin.post("/api/v1/keys", json=wanted | {"expires_at": "2020-01-01T00:00:00Z"}).status_code == 422
    soon = datetime.now(UTC) + timedelta(seconds=2)
    client = server.client(server.admin.post("/api/v1/keys", json=wanted | {"expires_at": str(soon)}).json()["token"])
    assert works(client)
    eventually(lambda: not works(client))


def test_nobody_can_lock_the_city_out(new_server):
    with new_server(("console",)) as server:
        [own] = get(server, "keys")
        assert server.admin.delete(f"/api/v1/keys/{own['id']}").status_code == 409
        account = {"name": "chief", "password": PASSWORD, "scopes": ["admin"]}
        server.admin.post("/api/v1/accounts", json=account).raise_for_status()
        server.admin.delete(f"/api/v1/keys/{own['id']}").raise_for_status()
        chief = signed_in(server, name="chief", password=PASSWORD)
        assert chief.delete("/api/v1/accounts/chief").status_code == 409
        assert chief.patch("/api/v1/accounts/chief", json={"scopes": ["read"]}).status_code == 409
