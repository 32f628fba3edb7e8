"""The manifests against a real API server, and the alerts against Prometheus's own tester."""

import json
import math
import re
import shutil
import ssl
import subprocess
import uuid
from contextlib import suppress

import httpx
import pytest
import yaml

from roadtriage.subscriptions import STAGES
from roadtriage_cli import services
from roadtriage_cli.settings import load_settings
from roadtriage_core.bus import Lane
from roadtriage_core.bus.jetstream import wire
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
        for path in (
            "k8s/base/namespace.yaml",
            "tests/scale/scaled_object_schema.yaml",
            "tests/scale/route_schema.yaml",
        ):
            wait_for(lambda path=path: server.kubectl("apply", "-f", ROOT / path).returncode == 0, path)
        server.kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()
        yield server


def built(folder):
    command = [program("kustomize"), "build", folder]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


@pytest.fixture(scope="module", params=["cpu", "gpu", "the docs' own"])
def manifests(request, tmp_path_factory):
    if request.param in ("cpu", "gpu"):
        return built(ROOT / "k8s/overlays" / request.param)
    root = tmp_path_factory.mktemp("deployment")
    shutil.copytree(ROOT / "k8s", root / "k8s")
    (root / "my-city").mkdir()
    [text] = re.findall(r"```yaml\n(# my-city/.*?)```", (ROOT / "docs/deploy.md").read_text(), re.DOTALL)
    with_gpus = yaml.safe_load(text.replace("overlays/cpu", "overlays/gpu"))
    with_gpus["components"].append("../k8s/components/gpu-dedupe")
    (root / "my-city/kustomization.yaml").write_text(yaml.safe_dump(with_gpus))
    return built(root / "my-city")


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
    assert of_kind(manifests, "Deployment").keys() == {*services.NAMES, "triton"} - {*services.BESIDE_CONSOLE}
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
    lanes = [Lane(stage, background, 1) for stage in STAGES for background in (False, True)]
    assert watched and watched <= {(wire.WORK, wire.consumer_name(lane)) for lane in lanes}


def test_the_trial_needs_no_operator(cluster):
    trial = built(ROOT / "k8s/overlays/trial")
    assert {it["apiVersion"].partition("/")[0] for it in trial} == {
        "v1",
        "apps",
        "batch",
        "policy",
        "networking.k8s.io",
    }
    applied = cluster.kubectl("apply", "--dry-run=server", "-f", "-", given=trial)
    assert (applied.returncode, applied.stderr) == (0, "")


def test_at_full_scale_and_in_a_roll_out_the_connections_fit_a_default_server(manifests):
    [settings] = (each for name, each in of_kind(manifests, "ConfigMap").items() if name.startswith("settings"))
    scaled, total = of_kind(manifests, "ScaledObject"), 0
    for name, each in of_kind(manifests, "Deployment", "Job").items():
        spec = each["spec"]
        [container] = spec["template"]["spec"]["containers"]
        env = settings["data"] | {it["name"]: it["value"] for it in container.get("env", [])}
        pods = scaled[name]["spec"]["maxReplicaCount"] if name in scaled else spec.get("replicas", 1)
        if each["kind"] == "Deployment":
            pods += spec.get("strategy", {}).get("rollingUpdate", {}).get("maxSurge", math.ceil(pods / 4))
        total += pods * int(env["ROADTRIAGE_DATABASE_CONNECTIONS"]) * (name != "triton")
    assert 50 < total <= 97  # Of its 100, three are kept for superusers.


def test_only_triton_takes_a_gpu_needs_no_spare_one_and_keeps_its_engines():
    deployments = of_kind(built(ROOT / "k8s/overlays/gpu"), "Deployment")
    assert [name for name, each in deployments.items() if "nvidia.com/gpu" in str(each)] == ["triton"]
    spec = deployments["triton"]["spec"]
    assert spec["strategy"]["rollingUpdate"]["maxSurge"] == 0
    pod = spec["template"]["spec"]
    [claimed] = (it["name"] for it in pod["volumes"] if "persistentVolumeClaim" in it)
    [path] = (it["mountPath"] for it in pod["containers"][0]["volumeMounts"] if it["name"] == claimed)
    for config in (ROOT / "triton_models").glob("*/config.pbtxt"):
        assert f'"trt_engine_cache_path", value: "{path}"' in config.read_text()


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
