"""How often and how slowly a client may send."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import grpc
import pytest
from starlette.datastructures import Headers

from roadtriage_cli.settings import Settings
from roadtriage_core.web import connections, rpc
from roadtriage_core.web.throttling import client_address
from tests.interfaces.support import INTAKE, new_place, post_report
from tests.serving import serving

HEAD = f"POST {INTAKE}/citizen-reports HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
PART = '\r\n--b\r\nContent-Disposition: form-data; name="photo"; filename="a"\r\n\r\n'


@pytest.mark.parametrize(
    ("peer", "forwarded", "settings", "expected"),
    [
        ("192.0.2.1", ["198.51.100.1"], {}, "192.0.2.1"),
        ("::ffff:192.0.2.1", [], {}, "192.0.2.1"),
        ("2001:db8::1:2:3:4", [], {}, "2001:db8::/64"),
        ("10.0.0.1", ["198.51.100.1, 192.0.2.1"], {"proxy_hops": 1}, "192.0.2.1"),
        ("10.0.0.1", ["198.51.100.1", "192.0.2.1:4711"], {"proxy_hops": 1}, "192.0.2.1"),
        ("10.0.0.1", ["198.51.100.1,[2001:db8::1]:4711, 10.0.0.2"], {"proxy_hops": 2}, "2001:db8::/64"),
        ("10.0.0.1", [], {"proxy_hops": 1}, "10.0.0.1"),
        ("192.0.2.1", ["192.0.2.1, 10.0.0.2"], {"proxy_hops": 1, "trusted_proxies": ["10.0.0.0/8"]}, "192.0.2.1"),
    ],
)
def test_one_subscriber_is_one_address(peer, forwarded, settings, expected):
    request = SimpleNamespace(
        client=SimpleNamespace(host=peer),
        headers=Headers(raw=[(b"x-forwarded-for", line.encode()) for line in forwarded]),
        app=SimpleNamespace(state=SimpleNamespace(context=SimpleNamespace(settings=Settings(**settings)))),
    )
    assert client_address(request) == expected


def test_replicas_count_together_and_a_client_cannot_pose_as_another(tmp_path):
    with ExitStack() as running:
        settings = {"anonymous_reports_per_hour": 2, "proxy_hops": 1}
        replicas = [running.enter_context(serving(tmp_path, ["ingest"], **settings)) for _ in range(2)]

        def report(number, address):
            client = replicas[number % 2].anonymous
            client.headers["X-Forwarded-For"] = f"198.51.100.{number}, {address}"
            return post_report(client, path="citizen-reports", **new_place()).status_code

        assert [report(number, "192.0.2.1") for number in range(4)] == [201, 201, 429, 429]
        assert report(0, "192.0.2.2") == 201


@pytest.mark.parametrize(
    ("start", "trickle", "status"),
    [
        ("", False, b""),
        (HEAD + "X-", True, b""),
        (f"{HEAD}Content-Length: 900000\r\n{PART}", False, b"408"),
        (f"{HEAD}Content-Length: 900000\r\n{PART}", True, b"408"),
        (f"{HEAD}Content-Length: 900000000\r\n{PART}", True, b"413"),
    ],
    ids=["nothing", "slow headers", "stalled body", "slow body", "after a refusal"],
)
def test_a_client_that_stalls_loses_its_connection(server, monkeypatch, start, trickle, status):
    monkeypatch.setattr(connections, "MAX_SILENCE_S", 0.3)
    answer = b""
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=30) as client:

        def send_slowly():
            with suppress(OSError):
                while trickle:
                    time.sleep(0.05)
                    client.send(b"x")

        client.sendall(start.encode())
        threading.Thread(target=send_slowly, daemon=True).start()
        with suppress(ConnectionResetError):
            while piece := client.recv(9999):
                answer += piece
    assert answer[9:12] == status


def test_a_grpc_call_whose_request_never_comes_is_cancelled(server, monkeypatch):
    monkeypatch.setattr(rpc, "MAX_UPLOAD_S", 0.1)
    ended = threading.Event()
    with grpc.insecure_channel(server.grpc_address) as channel, pytest.raises(grpc.RpcError) as failure:
        try:
            channel.stream_unary("/roadtriage.v1.IntakeService/SubmitReport")(iter(ended.wait, True), timeout=60)
        finally:
            ended.set()
    assert failure.value.code() == grpc.StatusCode.CANCELLED
