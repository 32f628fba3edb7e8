"""`roadtriage up` and `roadtriage service` as an SRE meets them."""

import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import psutil
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from roadtriage_cli.hosting import hosted
from roadtriage_cli.main import main
from roadtriage_cli.settings import Settings
from roadtriage_cli.standalone import watched
from roadtriage_cli.supervisor import GROUPS
from roadtriage_core import loops
from roadtriage_core.context import open_context
from roadtriage_core.errors import OutageError
from roadtriage_core.monitoring import watched_bus
from roadtriage_core.monitoring.metrics import Metrics
from roadtriage_core.monitoring.tracing import trace_id
from roadtriage_dedupe.archive import PhotoArchive
from tests import painted
from tests.scale.city import authorise
from tests.scale.work import LIVE, send, unfinished
from tests.servers import ROOT, Nats, Postgres, Service, answers, free_port, http, wait_for


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.spans += [it for each in request.resource_spans for scope in each.scope_spans for it in scope.spans]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def up(postgres, triton, seaweed, tmp_path_factory):
    """All four seams on real servers, after one report has gone through."""
    with ExitStack() as running:
        nats = running.enter_context(Nats())
        collector = running.enter_context(HTTPServer(("127.0.0.1", 0), Collector))
        collector.spans = []
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        running.callback(collector.shutdown)
        folder, url = tmp_path_factory.mktemp("up"), postgres.new_database(migrated=False)
        settings = {"database_url": url, "nats_url": nats.url, "triton_url": triton.url, "store_url": seaweed.url}
        settings |= {"otlp_url": f"http://127.0.0.1:{collector.server_port}/v1/traces", "log_level": "debug"}
        service = Service("up", data_dir=folder / "unused", port=free_port(), grpc_port=0, **settings)
        service.env = seaweed.env | {"OTEL_BSP_SCHEDULE_DELAY": "200"}
        running.enter_context(service)
        context = running.enter_context(closing(open_context(Settings(data_dir=folder, database_url=url))))
        key = authorise(context.database)
        address = f"http://127.0.0.1:{service.settings['port']}"
        wait_for(lambda: answers(f"{address}/openapi.json"))
        report = {"data": {"lat": 29.7, "lon": -95.4}, "files": {"photo": painted.photo(1)}}
        report_id = http.post(f"{address}/api/v1/intake/reports", headers=key, **report).json()["id"]
        wait_for(lambda: not unfinished(context))
        probes = {group[0]: f"http://127.0.0.1:{service.port + number}" for number, group in enumerate(GROUPS)}
        yield SimpleNamespace(**locals())


def samples(url):
    families = text_string_to_metric_families(http.get(f"{url}/metrics").text)
    return [sample for family in families for sample in family.samples]


def test_a_report_is_ranked_with_nothing_on_the_local_disk(up):
    assert len(http.get(f"{up.address}/api/v1/clusters", headers=up.key).json()["items"]) == 1
    assert not (up.folder / "unused/photos").exists()


def test_one_trace_follows_the_report(up):
    wait_for(lambda: len({span.name for span in up.collector.spans}) == 6)
    spans = {span.name: span for span in up.collector.spans}
    assert {span.trace_id.hex() for span in spans.values()} == {trace_id(up.report_id)}
    root = spans.pop("ingest")
    stages = ("segment", "detect", "register", "match", "prioritise")
    assert {name: span.parent_span_id for name, span in spans.items()} == dict.fromkeys(stages, root.span_id)


def test_every_line_of_the_log_is_json_and_the_report_can_be_followed(up):
    lines = [json.loads(line) for line in up.service.log.read_text().splitlines()]
    assert all({"time", "level", "service", "message"} <= line.keys() for line in lines)
    assert {line["service"] for line in lines if line.get("subject") == up.report_id} == {"segment", "detect", "dedupe"}


def test_the_alerts_the_dashboard_and_the_scaler_use_only_metrics_that_exist(up, triton):
    found = [it for url in [*up.probes.values(), f"http://127.0.0.1:{triton.metrics_port}"] for it in samples(url)]
    files = ("monitoring/alerts.yaml", "monitoring/dashboard.json", "base/scaling.yaml")
    used = set(re.findall(r"\b(?:roadtriage|nv)_\w+", " ".join((ROOT / "k8s" / name).read_text() for name in files)))
    # The parser adds `_total` to those of Triton's counters that lack it.
    assert used <= {name for it in found for name in (it.name, re.sub(r"^(nv_.*)_total$", r"\1", it.name))}
    assert len(used) >= 9
    assert [it.value for it in found if it.labels == {"stage": "detect", "outcome": "done"}][:1] == [1]


def test_readiness_needs_a_real_inference(up, triton, triton_fault):
    probe = [sys.executable, ROOT / "k8s/triton_probe.py", "1", "2"]

    def ready():
        probed = subprocess.run(probe, env={"TRITON_HTTP_PORT": str(triton.http_port)}, capture_output=True)
        return answers(f"{up.probes['detect']}/readyz"), probed.returncode == 0

    assert ready() == (True, True)
    for fault in ("error", "empty", "nan"):
        triton_fault.write_text(fault)
        assert ready() == (False, False)
    assert triton.ready() and answers(f"{up.probes['detect']}/healthz") and answers(f"{up.probes['ingest']}/readyz")


def test_a_killed_service_is_started_again_and_all_stop_together(up):
    supervisor = psutil.Process(up.service.process.pid)
    next(child for child in supervisor.children() if child.cmdline()[-1] == "segment").kill()
    wait_for(lambda: "started again" in up.service.log.read_text() and answers(f"{up.probes['segment']}/readyz"))
    children = supervisor.children()
    supervisor.terminate()
    assert up.service.process.wait(120) == 0
    assert len(children) == len(GROUPS) and not any(child.is_running() for child in children)


def test_a_service_names_each_server_that_it_waits_for(running, monkeypatch):
    nats, postgres = Nats(), running(Postgres())
    running(ExitStack()).push(nats)
    url = postgres.new_database(migrated=False)
    postgres.stop()
    service = running(ExitStack()).push(Service("service", "prioritise", database_url=url, nats_url=nats.url))
    service.launch()

    def says(text):
        wait_for(lambda: text in service.log.read_text(), text)
        assert not service.ready()

    says(f"The database postgresql+psycopg://test@127.0.0.1:{postgres.port}")
    postgres.start()
    says("needs `roadtriage migrate`")
    monkeypatch.setenv("ROADTRIAGE_DATABASE_URL", url)
    assert main(["migrate"]) == 0
    says(f"NATS JetStream at {nats.url} cannot be used")
    nats.start()
    service.wait_until_ready()
    wait_for(lambda: "Started" in service.log.read_text())
    service.process.send_signal(signal.SIGTERM)
    assert service.process.wait(120) == 0


@pytest.mark.parametrize("command", [["up"], ["service", "detect"]])
def test_separate_services_need_a_broker(command, capsys):
    assert main(command) == 1
    assert "ROADTRIAGE_NATS_URL" in capsys.readouterr().err


def test_a_worker_that_never_finishes_fails_the_liveness_probe(pipeline, monkeypatch):
    monkeypatch.setattr(watched_bus, "STUCK_S", -1)
    bus = watched_bus.WatchedBus(pipeline.context.bus, Metrics(), None)
    send(pipeline.context, "a")
    batch = bus.take([LIVE], 0)
    with pytest.raises(OutageError, match="one batch"):
        bus.check_progress()
    bus.done(batch)
    bus.take([], 0)
    bus.check_progress()


def test_a_loop_that_keeps_failing_shows_in_health_and_restarts_no_pod(tmp_path, running, monkeypatch):
    monkeypatch.setattr(loops, "RETRY_DELAYS_S", (0.01,))
    monkeypatch.setattr(PhotoArchive, "fill", lambda *_: 1 / 0)
    context = running(closing(open_context(Settings(data_dir=tmp_path, metrics_port=free_port()))))
    running(watched(context, ["dedupe"]))
    running(hosted(context, ["dedupe"]))
    url = f"http://127.0.0.1:{context.settings.metrics_port}"
    wait_for(lambda: not answers(f"{url}/healthz"))
    assert http.get(f"{url}/healthz").text.startswith("The loop photo-index keeps failing. ZeroDivisionError")
    assert answers(f"{url}/livez") and answers(f"{url}/readyz")
    assert [it.value for it in samples(url) if it.name == "roadtriage_failing_loops"] == [1]


def test_run_uses_triton_and_no_other_server(triton, tmp_path):
    (tmp_path / "road.jpg").write_bytes(painted.photo(1))
    nowhere = f"127.0.0.1:{free_port()}"
    env = {"ROADTRIAGE_TRITON_URL": triton.url, "ROADTRIAGE_NATS_URL": f"nats://{nowhere}"}
    env["ROADTRIAGE_DATABASE_URL"] = f"postgresql://{nowhere}/roads"
    script = "import sys; from roadtriage_cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "run", tmp_path / "road.jpg", "--out", tmp_path / "out"]
    imported = set(subprocess.check_output(command, env=env, text=True).split())
    assert "tritonclient" in imported
    assert not imported & {"alembic", "nats", "openvino", "opentelemetry", "prometheus_client", "psycopg"}
