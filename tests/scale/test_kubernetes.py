"""The manifests against a real API server, and the alerts against Prometheus's own tester."""

import json
import re
import ssl
import subprocess
import uuid
from contextlib import suppress

import httpx
import pytest
import yaml

from roadtriage_cli import services
from roadtriage_core.bus import Lane
from roadtriage_core.events import ROUTES
from roadtriage_core.jetstream import wire
from roadtriage_core.settings import load_settings
from tests.servers import ROOT, Server, answers, free_port, program, wait_for

ALERTS = ROOT / "k8s/monitoring/alerts.yaml"


class Etcd(Server):
    def launch(self):
        self.url, peer = f"http://127.0.0.1:{self.port}", f"http://127.0.0.1:{free_port()}"
        urls = [f"--listen-client-urls={self.url}", f"--advertise-client-urls={self.url}", f"--listen-peer-urls={peer}"]
        self.spawn([program("etcd"), "--data-dir=data", "--unsafe-no-fsync", *urls])

    def ready(self):
        return answers(f"{self.url}/health")


class ApiServer(Server):
    def __init__(self, etcd):
        super().__init__()
        self._etcd, self._token, self._url = etcd, uuid.uuid4().hex, f"https://127.0.0.1:{self.port}"
        self._authority = self.folder / "apiserver.crt"

    def launch(self):
        (self.folder / "tokens").write_text(f"{self._token},test,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", "key"], cwd=self.folder, check=True, capture_output=True)
        options = f"""--etcd-servers={self._etcd.url} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
            --secure-port={self.port} --cert-dir=. --token-auth-file=tokens --service-account-key-file=key
            --service-account-signing-key-file=key --service-account-issuer={self._url}
            --service-cluster-ip-range=10.0.0.0/24 --endpoint-reconciler-type=none"""
        self.spawn([program("kube-apiserver"), *options.split()])

    def ready(self):
        with suppress(httpx.TransportError, OSError):
            options = {"verify": ssl.create_default_context(cafile=self._authority), "trust_env": False}
            return httpx.get(
                f"{self._url}/readyz", headers={"Authorization": f"Bearer {self._token}"}, **options
            ).is_success

    def kubectl(self, *arguments, given=()):
        access = [f"--server={self._url}", f"--token={self._token}", f"--certificate-authority={self._authority}"]
        command = [program("kubectl"), *access, "--warnings-as-errors", *arguments]
        options = {"env": {"HOME": str(self.folder)}, "capture_output": True, "text": True}
        return subprocess.run(command, input=yaml.safe_dump_all(given), **options)


@pytest.fixture(scope="module")
def cluster():
    with Etcd() as etcd, ApiServer(etcd) as server:
        for path in ("k8s/base/namespace.yaml", "tests/scale/scaled_object_schema.yaml"):
            wait_for(lambda path=path: server.kubectl("apply", "-f", ROOT / path).returncode == 0, path)
        server.kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()
        yield server


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def manifests(request):
    built = subprocess.check_output([program("kustomize"), "build", ROOT / "k8s/overlays" / request.param])
    return list(yaml.safe_load_all(built))


def of_kind(manifests, *kinds):
    return {each["metadata"]["name"]: each for each in manifests if each["kind"] in kinds}


def test_the_api_server_accepts_them_under_the_restricted_pod_standard(cluster, manifests):
    applied = cluster.kubectl("apply", "--dry-run=server", "-f", "-", given=manifests)
    assert (applied.returncode, applied.stderr) == (0, "")
    assert len(applied.stdout.splitlines()) == len(manifests)


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "complaint"),
    [
        ("Deployment", "readinessProbe", "readynessProbe", "unknown field"),
        ("Deployment", "runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
        ("ScaledObject", "maxReplicaCount", "maxReplicas", "unknown field"),
    ],
)
def test_the_api_server_would_notice_a_mistake(cluster, manifests, kind, right, wrong, complaint):
    spoilt = yaml.safe_load(yaml.safe_dump(of_kind(manifests, kind)["detect"]).replace(right, wrong))
    applied = cluster.kubectl("apply", "--dry-run=server", "-f", "-", given=[spoilt])
    assert applied.returncode and complaint in applied.stderr


def test_every_pod_is_read_only_limited_probed_and_budgeted(manifests):
    assert of_kind(manifests, "Deployment").keys() == {*services.NAMES, "triton"}
    assert of_kind(manifests, "PodDisruptionBudget").keys() == of_kind(manifests, "Deployment").keys()
    assert not of_kind(manifests, "Secret")
    for each in of_kind(manifests, "Deployment", "Job").values():
        [container] = each["spec"]["template"]["spec"]["containers"]
        assert container["securityContext"]["readOnlyRootFilesystem"] and ":" in container["image"]
        assert {"cpu", "memory"} <= container["resources"]["limits"].keys()
        assert each["kind"] == "Job" or {"startupProbe", "readinessProbe", "livenessProbe"} <= container.keys()


def test_they_name_only_settings_and_consumers_that_exist(manifests, monkeypatch):
    [settings] = (each for name, each in of_kind(manifests, "ConfigMap").items() if name.startswith("settings"))
    for name, value in settings["data"].items():
        monkeypatch.setenv(name, value)
    assert load_settings().triton_url == "grpc://triton:8001"
    triggers = [it for each in of_kind(manifests, "ScaledObject").values() for it in each["spec"]["triggers"]]
    watched = {(it["metadata"]["stream"], it["metadata"]["consumer"]) for it in triggers if "stream" in it["metadata"]}
    lanes = [Lane(stage, background, 1) for stage in ROUTES.values() for background in (False, True)]
    assert watched and watched <= {(wire.WORK, wire.consumer_name(lane)) for lane in lanes}


def promtool(*arguments):
    run = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_each_alert_fires_when_it_should_and_has_a_runbook_entry():
    cases = ROOT / "tests/scale/alert_cases.yaml"
    promtool("test", "rules", cases)
    runbook, rules = (ROOT / "docs/runbook.md").read_text(), yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
    for rule in rules:
        assert f"## {rule['alert']}\n" in runbook and rule["annotations"]["runbook"].endswith(rule["alert"].lower())
    assert set(re.findall(r'alertname="(\w+)"', cases.read_text())) == {rule["alert"] for rule in rules}


def test_the_dashboards_and_the_scalers_queries_parse(tmp_path):
    panels = json.loads((ROOT / "k8s/monitoring/dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    *_, triton = yaml.safe_load_all((ROOT / "k8s/base/scaling.yaml").read_text())
    rules = [
        {"record": f"q{n}", "expr": it}
        for n, it in enumerate([*queries, triton["spec"]["triggers"][0]["metadata"]["query"]])
    ]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "queries", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.yaml")
