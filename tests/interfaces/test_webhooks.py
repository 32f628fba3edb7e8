import json
import threading
from contextlib import ExitStack
from datetime import datetime

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from roadtriage.v1.events_pb2 import DefectClosed, DefectOpened
from roadtriage_core.bus import events
from roadtriage_notify.webhooks import delivery, sending
from roadtriage_notify.webhooks.targets import url_problem
from tests.interfaces.support import eventually, new_place, peer
from tests.serving import serving

HOOKS = "/api/v1/webhooks"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(delivery, "RETRY_DELAYS_S", (0.01, 0.02))
    monkeypatch.setattr(delivery, "POLL_S", 0.02)


@pytest.fixture
def console(tmp_path):
    with serving(tmp_path, ["console"]) as running:
        yield running


def subscribe(server, url, **fields):
    return server.admin.post(HOOKS, json={"url": url, **fields}).raise_for_status().json()


def state(server, hook):
    return next(each for each in server.admin.get(HOOKS).json() if each["id"] == hook["id"])


def happen(server, names, kind=DefectOpened):
    with server.context.database.write() as connection:
        return events.append(connection, [kind(defect={"id": name}) for name in names])[-1].sequence


def caught_up(server, hook, cursor):
    eventually(lambda: state(server, hook)["cursor"] >= cursor)


def heard(subscriber):
    return "".join(json.loads(body)["subject"] for _, _, body in subscriber.seen)


def test_a_new_defect_arrives_as_a_signed_cloudevent(server):
    server.settle()
    with peer() as subscriber:
        url = f"http://localhost:{subscriber.server_port}/in?token=1"
        hook, place = subscribe(server, url, types=["roadtriage.v1.DefectOpened"]), new_place()
        server.submit(**place)
        path, headers, body = eventually(lambda: subscriber.seen)[0]
        assert "secret" not in state(server, hook)
        assert [server.admin.delete(f"{HOOKS}/{hook['id']}").status_code for _ in range(2)] == [204, 404]
    event = Webhook(hook["secret"]).verify(body, headers)
    assert (path, headers["host"]) == ("/in?token=1", f"localhost:{subscriber.server_port}")
    assert headers["content-type"].startswith("application/cloudevents+json")
    assert (event["specversion"], event["type"]) == ("1.0", "roadtriage.v1.DefectOpened")
    assert (event["id"], event["subject"]) == (headers["webhook-id"], event["data"]["defect"]["id"])
    assert datetime.fromisoformat(event["time"]).tzinfo and event["data"]["defect"]["position"] == place
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(body + b" ", headers)


def test_a_failed_event_is_tried_again_before_the_next(console):
    statuses = iter([200, 500, 400, 200, 204])
    with peer(lambda *_: (next(statuses), {}, b"")) as subscriber:
        happen(console, "z")
        hook = subscribe(console, subscriber.url, types=["roadtriage.v1.DefectOpened"])
        happen(console, "abc")
        caught_up(console, hook, happen(console, "y", DefectClosed))
    assert heard(subscriber) == "abbbc"
    assert len({headers["webhook-id"] for _, headers, _ in subscriber.seen}) == 3
    assert (state(console, hook)["failures"], state(console, hook)["last_error"]) == (0, None)


def test_a_failure_is_waited_out_unless_an_admin_asks(console, monkeypatch):
    monkeypatch.setattr(delivery, "RETRY_DELAYS_S", (0.01, 3600))
    with peer(lambda *_: (503, {}, b"")) as failing, peer() as sound:
        hook, clock = subscribe(console, failing.url), subscribe(console, sound.url)
        happen(console, "a")
        eventually(lambda: state(console, hook)["failures"] == 2)
        caught_up(console, clock, last := happen(console, "b"))
        assert heard(failing) == "aa" and "503" in state(console, hook)["last_error"]
        failing.answer = sound.answer
        console.admin.patch(f"{HOOKS}/{hook['id']}", json={}).raise_for_status()
        caught_up(console, hook, last)
    assert heard(failing) == "aaab"


def test_a_subscriber_that_hangs_delays_no_other(console, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_S", 600)
    released = threading.Event()
    with peer(lambda *_: released.wait(120) and (200, {}, b"")) as hanging, peer() as sound:
        subscribe(console, hanging.url)
        hook = subscribe(console, sound.url)
        caught_up(console, hook, happen(console, "abc"))
        assert (heard(sound), eventually(lambda: heard(hanging))) == ("abc", "a")
        released.set()


def test_a_subscriber_that_never_answers_is_a_failure(console, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_S", 0.05)
    released = threading.Event()
    with peer(lambda *_: released.wait(120) and (200, {}, b"")) as hanging:
        hook = subscribe(console, hanging.url)
        happen(console, "a")
        assert "No answer" in eventually(lambda: state(console, hook)["last_error"])
        console.admin.delete(f"{HOOKS}/{hook['id']}")
        released.set()


def test_a_redirect_is_not_followed(console):
    with peer() as elsewhere, peer(lambda *_: (307, {"location": elsewhere.url}, b"")) as subscriber:
        hook = subscribe(console, subscriber.url)
        happen(console, "a")
        assert "307" in eventually(lambda: state(console, hook)["last_error"])
        console.admin.delete(f"{HOOKS}/{hook['id']}")
    assert elsewhere.seen == []


def test_a_names_addresses_are_checked_before_connecting(console, monkeypatch):
    with peer() as subscriber:
        monkeypatch.setattr(sending, "address_problem", lambda address: "Refused." if address.is_loopback else None)
        hook = subscribe(console, f"http://localhost:{subscriber.server_port}")
        happen(console, "a")
        assert eventually(lambda: state(console, hook)["last_error"]) == "Refused."
    assert subscriber.seen == []


def test_gone_pauses_a_webhook_and_a_cursor_replays(console):
    statuses = iter([200, 410, 200, 200])
    with peer(lambda *_: (next(statuses), {}, b"")) as subscriber:
        hook, last = subscribe(console, subscriber.url), happen(console, "ab")
        eventually(lambda: state(console, hook)["paused"])
        assert console.admin.patch(f"{HOOKS}/{hook['id']}", json={"cursor": 2**70}).json()["field"] == "cursor"
        console.admin.patch(f"{HOOKS}/{hook['id']}", json={"paused": False, "cursor": 0}).raise_for_status()
        caught_up(console, hook, last)
    assert heard(subscriber) == "abab"


def test_delivery_goes_on_after_a_restart_and_once_across_replicas(tmp_path):
    with peer() as subscriber:
        with serving(tmp_path, ["console"]) as first:
            hook = subscribe(first, subscriber.url)
            caught_up(first, hook, happen(first, "ab"))
        with serving(tmp_path, ["ingest"]) as meanwhile:
            happen(meanwhile, "cd")
        with ExitStack() as running:
            replicas = [running.enter_context(serving(tmp_path, ["console"])) for _ in range(2)]
            for names in ("efg", "hij", "klm", "nop"):
                caught_up(replicas[0], hook, happen(replicas[1], names))
    assert heard(subscriber) == "abcdefghijklmnop"


def test_only_admins_manage_webhooks(server):
    assert server.client(server.key("operate")).get(HOOKS).status_code == 403
    assert server.admin.post(HOOKS, json={"url": "no address"}).json()["field"] == "url"


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("", "http://"),
        ("ftp://example.org/", "http://"),
        ("http://example.org:99999/", "port"),
        ("http://exam\0ple.org/", "valid"),
        ("https://user:secret@example.org/", "password"),
        ("http://169.254.0.9/", "link-local"),
        ("http://[fe80::9]/", "link-local"),
        ("http://[::ffff:169.254.0.9]/", "link-local"),
        ("http://0.0.0.0/", "no single host"),
        ("https://example.org/hooks", None),
        ("http://10.0.0.9:8000/", None),
    ],
)
def test_which_targets_are_refused(url, named):
    problem = url_problem(url)
    assert named in problem if named else problem is None
