"""Real servers on loopback, each in a folder of its own. `.ci/install-servers` installs them."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import psycopg
from obstore.exceptions import BaseError
from obstore.store import S3Store

from roadtriage_core.database import Database
from roadtriage_core.database.schema import migrate
from roadtriage_core.inference import shipped_repository

ROOT = Path(__file__).parent.parent
INSTALLED = ROOT / ".servers"
PATIENCE_S = 240.0
Result = TypeVar("Result")
_given_out: set[int] = set()
http = httpx.Client(trust_env=False, verify=False, timeout=60)


class MissingProgramError(Exception):
    pass


def program(name: str) -> str:
    folders = [
        INSTALLED / "conda/bin",
        INSTALLED / "prometheus/usr/bin",
        *INSTALLED.glob("triton/lib/*/site-packages/pytriton/tritonserver/bin"),
        *os.get_exec_path(),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        "/usr/sbin",
    ]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise MissingProgramError(f"needs {name}: run .ci/install-servers")


def free_port() -> int:
    """Below the range of outgoing connections, which could take it while its server is being restarted."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    step = 10 * int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))  # `roadtriage up` takes the next few ports too.
    while True:
        port = random.SystemRandom().randrange(10_000 + 10 * worker, 32_000, step)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given_out:
                _given_out.add(port)
                return port


def wait_for(condition: Callable[[], Result], what: str = "", timeout_s: float = PATIENCE_S) -> Result:
    deadline, pause_s = time.monotonic() + timeout_s, 0.02
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout_s:.0f} s for {what or condition}")
        time.sleep(pause_s := min(pause_s * 1.3, 0.25))
    return result


def answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return http.get(url).is_success
    return False


def listens(port: int, host: str = "127.0.0.1") -> bool:
    with suppress(OSError), socket.create_connection((host, port)):
        return True
    return False


def unprivileged(folder: Path) -> dict[str, Any]:
    """Options for the process of a server that refuses to run as root."""
    if os.geteuid():
        return {}
    shutil.chown(folder, "postgres")
    return {"user": "postgres"}


class Server:
    stop_signal = signal.SIGKILL

    def __init__(self, port: int | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"roadtriage-{type(self).__name__.lower()}-"))
        self.port, self.log = port or free_port(), self.folder / "log"
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def launch(self) -> None:
        raise NotImplementedError

    def ready(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        def settled() -> bool:
            if self.process is None or self.process.poll() is not None:
                raise RuntimeError(f"{type(self).__name__} ended:\n{self.log.read_text()[-3000:]}")
            return self.ready()

        wait_for(settled, type(self).__name__)

    def stop(self) -> None:
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, self.stop_signal)
            self.process.wait()
            self.process = None

    def spawn(self, command: Sequence[object], env: Mapping[str, str] | None = None, **options: Any) -> None:
        """It inherits no settings, credentials or proxies from the shell."""
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), **(env or {})}
        with self.log.open("ab") as log:
            options |= {"stdout": log, "stderr": log, "cwd": self.folder, "process_group": 0}
            self.process = subprocess.Popen([str(part) for part in command], env=environment, **options)


class Nats(Server):
    def __init__(self, *options: object, port: int | None = None) -> None:
        self._command = [program("nats-server"), *options]
        super().__init__(port)
        self.url, self.data = f"nats://127.0.0.1:{self.port}", self.folder / "jetstream"
        self.monitor_port = free_port()

    def launch(self) -> None:
        ports = ["-a", "127.0.0.1", "-p", self.port, "-m", self.monitor_port]
        self.spawn([*self._command, "-js", "-sd", self.folder, *ports])

    def ready(self) -> bool:
        return answers(f"http://127.0.0.1:{self.monitor_port}/healthz")

    def stream(self, name: str) -> Any:
        """Its state and consumers, from the endpoint that KEDA reads."""
        accounts = http.get(f"http://127.0.0.1:{self.monitor_port}/jsz?consumers=true").json()["account_details"]
        return next(stream for each in accounts for stream in each["stream_detail"] if stream["name"] == name)


class Postgres(Server):
    stop_signal = signal.SIGQUIT  # No checkpoint is written, so the next start recovers as from a crash.

    def __init__(self, *, fsync: bool = False, standby_of: "Postgres | None" = None, port: int | None = None) -> None:
        self.bin, self._fsync = Path(program("initdb")).resolve().parent, fsync
        super().__init__(port)
        self._user = unprivileged(self.folder)
        if standby_of:
            make = f"pg_basebackup -h 127.0.0.1 -p {standby_of.port} --write-recovery-conf --checkpoint=fast"
        else:
            make = "initdb -A trust -E UTF8 --locale=C"
        name, *options = f"{make} --no-sync -U test -D data".split()
        subprocess.run([self.bin / name, *options], check=True, capture_output=True, cwd=self.folder, **self._user)

    def launch(self) -> None:
        options = ["-c", f"fsync={'on' if self._fsync else 'off'}", "-c", "unix_socket_directories="]
        self.spawn([self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, *options], **self._user)

    def execute(self, statement: str) -> list[Any]:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            result = connection.execute(statement)
            return result.fetchall() if result.description else []

    def ready(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False

    def url(self, name: str) -> str:
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    @cached_property
    def _migrated(self) -> str:
        """A copy is quicker than migrating for each test."""
        self.execute("CREATE DATABASE migrated")
        with closing(Database.on_server(self.url("migrated"))) as database:
            migrate(database)
        return "migrated"

    def new_database(self, *, migrated: bool = True) -> str:
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}" + (f" TEMPLATE {self._migrated}" if migrated else ""))
        return self.url(name)


class PgBouncer(Server):
    """In transaction mode, with so few connections that its clients must share them."""

    def __init__(self, postgres: Postgres) -> None:
        self._program, self._postgres = program("pgbouncer"), postgres
        super().__init__()

    def launch(self) -> None:
        (self.folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port} user=test\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\n"
        )
        self.spawn([self._program, "ini"], **unprivileged(self.folder))

    def ready(self) -> bool:
        return listens(self.port)


class Proxy(Server):
    """An outgoing HTTP proxy that asks for a password."""

    def launch(self) -> None:
        (self.folder / "conf").write_text(
            f"Listen 127.0.0.1\nPort {self.port}\nBasicAuth city secret\nLogLevel Connect\n"
        )
        self.url = f"http://city:secret@127.0.0.1:{self.port}"
        self.spawn([program("tinyproxy"), "-d", "-c", "conf"])

    def ready(self) -> bool:
        return listens(self.port)


class Triton(Server):
    """Loads a model repository as it is shipped. The wheel has no ONNX backend, so `triton_backend.py` is one."""

    def __init__(self, repository: Path | None = None, *options: str) -> None:
        self._home = Path(program("tritonserver")).parents[1]
        super().__init__()
        self._repository, self._options = repository or shipped_repository(), options
        self.url, self.http_port, self.metrics_port = f"grpc://127.0.0.1:{self.port}", free_port(), free_port()
        self.fault = self.folder / "fault"
        """While it exists, its text is how every inference goes wrong: see `triton_backend.py`."""
        ask = "import sys, sysconfig; print('%d.%d' % sys.version_info[:2], sysconfig.get_config_var('LIBDIR'))"
        answer = subprocess.check_output([INSTALLED / "triton/bin/python", "-c", ask], text=True)
        version, self._python_libraries = answer.strip().split(maxsplit=1)
        for source in ("backends/python", f"python_backend_stubs/{version}"):
            shutil.copytree(self._home / source, self.folder / "backends/python", dirs_exist_ok=True)
        (self.folder / "backends/onnxruntime").mkdir()
        shutil.copy(Path(__file__).with_name("triton_backend.py"), self.folder / "backends/onnxruntime/model.py")

    def arguments(self) -> list[str]:
        ports = {"grpc": self.port, "http": self.http_port, "metrics": self.metrics_port}
        return [
            f"--model-repository={self._repository}",
            "--model-config-name=cpu",
            *(f"--{name}-address=127.0.0.1" for name in ports),
            *(f"--{name}-port={port}" for name, port in ports.items()),
            *self._options,
        ]

    def launch(self) -> None:
        command = [
            self._home / "bin/tritonserver",
            f"--backend-directory={self.folder / 'backends'}",
            f"--backend-config=python,shm-region-prefix-name={self.folder.name}_",
            *self.arguments(),
        ]
        libraries = f"{self._python_libraries}:{self._home.parents[1] / 'nvidia_pytriton.libs'}"
        env = {"PATH": f"{INSTALLED / 'triton/bin'}:{os.defpath}", "LD_LIBRARY_PATH": libraries}
        self.spawn(command, env | {"ORT_DISABLE_TELEMETRY": "1", "FAULT_FILE": str(self.fault)})

    def ready(self) -> bool:
        return answers(f"http://127.0.0.1:{self.http_port}/v2/health/ready")

    def stop(self) -> None:
        super().stop()
        for region in Path("/dev/shm").glob(f"{self.folder.name}_*"):
            region.unlink()


class Bucket(Server):
    """SeaweedFS. `env` gives a client both an endpoint and credentials, so that it looks for them nowhere else."""

    url = "s3://photos/archive"

    def __init__(self) -> None:
        self._weed = program("weed")
        super().__init__()
        self._ports = {name: free_port() for part in ("master", "volume", "filer") for name in _ports_of(part)}
        self._ports |= {"s3.port": self.port, "s3.port.grpc": free_port()}
        self._keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": uuid.uuid4().hex}
        self.env = self._keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}", "AWS_ALLOW_HTTP": "true"}

    def launch(self) -> None:
        options = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"]
        options += ["-master.volumeSizeLimitMB=64", "-volume.max=32", "-s3.port.iceberg=0", "-filer.localSocket=filer"]
        ports = [f"-{name}={port}" for name, port in self._ports.items()]
        self.spawn([self._weed, "server", "-dir=.", "-s3", "-s3.localSocket=s3", *options, *ports], self._keys)

    def ready(self) -> bool:
        if not answers(f"http://127.0.0.1:{self.port}/status"):
            return False
        http.post(f"http://127.0.0.1:{self._ports['filer.port']}/buckets/photos/", files={"f": b"."})
        login: Any = {name.lower(): value for name, value in self.env.items() if name != "AWS_ALLOW_HTTP"}
        with suppress(BaseError, OSError):  # Its first write waits until it has volumes.
            return bool(S3Store.from_url(self.url, client_options={"allow_http": True}, **login).put("ready", b"."))
        return False


class Service(Server):
    """`roadtriage` with these arguments and settings. `port` is for metrics and probes."""

    def __init__(self, *arguments: str, **settings: object) -> None:
        super().__init__()
        self._arguments = arguments
        self.env: dict[str, str] = {}
        self.settings = {"metrics_port": self.port, "workers": 1} | settings

    def environment(self) -> dict[str, str]:
        env = {f"ROADTRIAGE_{name.upper()}": str(value) for name, value in self.settings.items() if value is not None}
        return env | self.env

    def launch(self) -> None:
        self.spawn([sys.executable, "-m", "roadtriage_cli", *self._arguments], self.environment())

    def ready(self) -> bool:
        return answers(f"http://127.0.0.1:{self.port}/readyz")

    def get(self, path: str) -> httpx.Response:
        return http.get(f"http://127.0.0.1:{self.port}{path}")


def _ports_of(part: str) -> tuple[str, str]:
    return f"{part}.port", f"{part}.port.grpc"
