"""A week of five crews on a month of Houston's requests: the proposed plan against going down the ranking."""

import csv
import time
from collections import defaultdict, deque
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import numpy as np

from benchmarks.serve import settle, started

CREWS = [f"Crew {number}" for number in range(1, 6)]
DEADLINE_DAYS = 30
Json = dict[str, Any]


def run(data: Path) -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name, started(Path(name) / "data") as server:
        api = server.api
        api.post(
            "intake/imports", files={"files": ("month.csv", _busiest_month(data))}, data={"include_closed": "true"}
        )
        api.put("policy", json={"deadline_days": {"pothole": DEADLINE_DAYS}}).raise_for_status()
        settle(api, poll_s=0.1)
        defects = _all(api, "defects")
        lat, lon = np.median([(it["lat"], it["lon"]) for it in defects], axis=0)
        for crew in CREWS:
            api.put(f"crews/{crew}", json={"depot_lat": lat, "depot_lon": lon}).raise_for_status()
        last = date.fromisoformat(max(it["first_reported_at"] for it in defects)[:10])
        days = [str(last + timedelta(7 - last.weekday() + after)) for after in range(5)]
        start = time.perf_counter()
        plan = api.post("plans", json={"crews": CREWS, "days": days}).raise_for_status().json()
        took_s, plain = time.perf_counter() - start, _down_the_ranking(api, defects, days)
    gain = f"{plan['priority']:.0f} against {plain['priority']:.0f}: {plan['priority'] / plain['priority']:.2f}x"
    return [
        (f"priority repaired, of {len(defects):,} defects", gain, "1.3x"),
        ("deadlines missed", f"{plan['deadlines_missed']} against {plain['deadlines_missed']}", "no more"),
        ("time to plan", f"{took_s:.0f} s", "30 s"),
    ]


def _busiest_month(data: Path) -> bytes:
    months = defaultdict(list)
    for path in (data / "requests").glob("houston*"):
        header, *lines = path.read_text().splitlines()
        for line, row in zip(lines, csv.DictReader([header, *lines]), strict=True):
            months[row["created"][:7]].append(line)
    return "\n".join([header, *max(months.values(), key=len)]).encode()


def _all(api: httpx.Client, name: str) -> list[Json]:
    offsets = range(0, api.get(name).json()["total"], 500)
    return [it for offset in offsets for it in api.get(name, params={"limit": 500, "offset": offset}).json()["items"]]


def _down_the_ranking(api: httpx.Client, defects: list[Json], days: list[str]) -> Json:
    """Each crew's day takes the next defects, cluster by cluster, until it is full. The server does the timing."""
    rank = {cluster["id"]: cluster["rank"] for cluster in _all(api, "clusters")}
    waiting = deque(sorted(defects, key=lambda it: (rank[it["cluster_id"]], it["rank_in_cluster"])))

    def timed(routes: list[Json]) -> Json:
        return dict(api.post("plans/check", json={"routes": routes}).raise_for_status().json())

    routes: list[Json] = [{"crew": crew, "day": day, "defect_ids": []} for day in days for crew in CREWS]
    for route in routes:
        while waiting:
            longer = [*route["defect_ids"], waiting[0]["id"]]
            [tried] = timed([route | {"defect_ids": longer}])["routes"]
            if tried["hours"] > tried["hours_available"]:
                break
            route["defect_ids"].append(waiting.popleft()["id"])
    return timed(routes)
