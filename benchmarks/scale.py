"""Separate services on NATS, PostgreSQL and Triton: a burst of reports over REST, and the same against `serve`."""

import csv
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import sqlalchemy as sql

from benchmarks.workloads import distinct_photos, locate
from roadtriage_core.bus import events
from roadtriage_core.database import Database
from tests.scale.city import Report, authorise, city, embedded, idle, submit
from tests.servers import Server, Triton, wait_for

BURST, COMPARED = 10_000, 1000
SENDERS, WORKERS = 4, 2
Row = tuple[str, str, str]


def run(data: Path) -> list[Row]:
    with TemporaryDirectory() as name, Triton() as triton:
        folder = Path(name)
        photos = distinct_photos(data, BURST, folder)
        few, many = (_located(photos[:count], folder) for count in (COMPARED, BURST))
        with embedded(folder / "embedded", triton, workers=WORKERS) as (url, database):
            together = _rate(url, authorise(database), database, few)
        with city(folder / "separate", triton, 1, fsync=True, workers=WORKERS) as running:
            separate = _rate(running.url("ingest"), running.authorisation, running.database, few)
        return [
            (f"`serve` with Triton, {COMPARED:,} reports: photos a second", f"{together:.1f}", ""),
            ("separate services, the same reports", f"{separate:.1f}, or {separate / together:.0%}", "70%"),
            *_burst(folder / "burst", triton, many),
        ]


def _burst(folder: Path, triton: Triton, reports: Sequence[Report]) -> list[Row]:
    with city(folder, triton, 1, fsync=True, workers=WORKERS) as running:
        services = {name: replicas[0] for name, replicas in running.replicas.items()}
        parts = {"NATS": running.nats, "PostgreSQL": running.postgres, "Triton": triton, **services}
        before_s, before_bytes = {name: _cpu_s(part) for name, part in parts.items()}, _size(running.database)
        rate = _rate(running.url("ingest"), running.authorisation, running.database, reports)
        cpu_ms = {name: (_cpu_s(part) - before_s[name]) * 1000 / len(reports) for name, part in parts.items()}
        peaks = ", ".join(f"{name} {_peak_mb(service):.0f}" for name, service in services.items())
        table_kb = (_size(running.database) - before_bytes) / 1000 / len(reports)
    stored = (path for kind in ("blurred", "derived") for path in (folder / "photos" / kind).rglob("*"))
    derived_kb = sum(path.stat().st_size for path in stored if path.is_file()) / 1000 / len(reports)
    return [
        (f"a burst of {len(reports):,} reports: photos a second", f"{rate:.1f}", ""),
        ("peak memory in MB", peaks, "500 each"),
        ("CPU a report, NATS and PostgreSQL together", f"{cpu_ms['NATS'] + cpu_ms['PostgreSQL']:.1f} ms", "10 ms"),
        ("CPU a report in ms", ", ".join(f"{name} {cost:.1f}" for name, cost in cpu_ms.items()), ""),
        ("kB a report: database; store besides the original", f"{table_kb:.1f}; {derived_kb:.0f}", ""),
    ]


def _rate(url: str, authorisation: dict[str, str], database: Database, reports: Sequence[Report]) -> float:
    """From the first request until everything is ranked."""
    started = time.perf_counter()
    with ThreadPoolExecutor(SENDERS) as senders:
        list(senders.map(partial(submit, url, authorisation), reports))
    wait_for(partial(idle, database), "the backlog", 600 + len(reports))
    seconds = time.perf_counter() - started
    with database.read() as connection:
        if dead := events.unfinished(connection, dead=True):
            raise RuntimeError(f"{len(dead)} events failed")
    return len(reports) / seconds


def _located(photos: Sequence[Path], folder: Path) -> list[Report]:
    with locate(photos, folder / "all.csv").open() as table:
        return [Report(Path(row["photo"]), float(row["lat"]), float(row["lon"])) for row in csv.DictReader(table)]


def _cpu_s(server: Server) -> float:
    """With its children, running or ended."""
    assert server.process
    root = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))


def _peak_mb(server: Server) -> float:
    assert server.process
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) / 1024


def _size(database: Database) -> int:
    with database.read() as connection:
        return int(connection.execute(sql.text("SELECT pg_database_size(current_database())")).scalar_one())
