"""Drawn photos, a stand-in for other people's servers, and waiting."""

import io
import itertools
import threading
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import sqlalchemy as sql
from PIL import Image

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage.v1.planning_pb2 import DispatchRequested
from roadtriage_core.web import send
from roadtriage_dispatch.orders import members_digest
from roadtriage_prioritise.tables import members

INTAKE = "/api/v1/intake"
_counter = itertools.count(1)
RANKED = ("open", "in_review")
"""The stages of a placed report with a `new_photo`, whose noise a model may or may not take for road."""


def new_place():
    """Over a kilometre from every other, so that tests can share a server."""
    return {"lat": round(29 + next(_counter) / 50, 6), "lon": -95.0}


def new_photo(size=(160, 120)):
    pixels = np.random.default_rng(next(_counter)).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG")
    return encoded.getvalue()


def post_report(client, photo=None, path="reports", **fields):
    parts = {name: (None, str(value)) for name, value in fields.items()}
    return client.post(f"{INTAKE}/{path}", files=parts | ({} if photo is None else {"photo": ("photo.jpg", photo)}))


def progress(server, report_id):
    server.settle()
    return server.admin.get(f"{INTAKE}/reports/{report_id}/progress").raise_for_status().json()


def decide(server, **decision):
    send(server.context, DecisionMade(id=uuid.uuid4().hex, actor="test", at=datetime.now(UTC), **decision))
    server.settle()


def close(server, report_id, outcome):
    for defect in progress(server, report_id)["defects"]:
        decide(server, close={"defect_id": defect["id"], "outcome": outcome})


def schedule(server, report_id):
    """Sends a crew to the cluster of a report that lies alone."""
    ids = [defect["id"] for defect in progress(server, report_id)["defects"]]
    cluster_id = server.rows(sql.select(members.c.cluster_id).where(members.c.defect_id.in_(ids)))[0].cluster_id
    send(server.context, DispatchRequested(actor="test", cluster_id=cluster_id, members_digest=members_digest(ids)))
    server.settle()


def drop(server, files, **fields):
    parts = [("files", file) for file in files]
    return server.admin.post(f"{INTAKE}/imports", files=parts, data=fields).raise_for_status().json()


def eventually(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


class Peer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(seen := (self.path, dict(self.headers), self.body))
        status, headers, body = self.server.answer(*seen)
        self.send_response(status)
        for name, value in (headers | {"content-length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def peer(answer=lambda path, headers, body: (200, {}, b""), tls=None):
    """A loopback server that keeps each request's path, headers and body in `seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Peer) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.answer, server.host = [], answer, f"127.0.0.1:{server.server_port}"
        server.url, server.handle_error = f"http://{server.host}", lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
