"""A very large city, made of Cambridge's centre lines laid side by side: loading it, and the answers that use it."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from pathlib import Path
from random import Random
from string import ascii_lowercase
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.serve import Running, settle, started

ROWS, COLUMNS = 9, 9
SHIFT_DEG = (0.075, 0.04)
REQUESTS = 300
Sample = tuple[str, str, int, float, float]


def run(data: Path) -> list[tuple[str, str, str]]:
    with TemporaryDirectory() as name, started(Path(name) / "data") as server:
        samples = _write_city(data, path := Path(name) / "city.geojson")
        start = time.perf_counter()
        with path.open("rb") as file:
            peak_mb = _peak_mb(server, lambda: server.api.put("layers/streets", content=file).raise_for_status())
        settle(server.api, poll_s=0.1)
        server.api.get("streets/search", params={"q": "1 Main St"})
        loaded = f"{time.perf_counter() - start:.0f} s; {max(peak_mb, server.peak_mb()):.0f} MB"
        count, random = server.api.get("layers").json()[0]["feature_count"], Random(0)
        rows = [(f"loading {count:,} segments from {path.stat().st_size / 1e6:.0f} MB", loaded, "60 s, 1.2 GB")]
        asked = random.choices(samples, k=REQUESTS)
        for what, paths in {
            "an address": [f"streets/search?q={number} {street}" for street, _, number, _, _ in asked],
            "a junction with a slip": [f"search?q={one[:2] + one[3:]} and {other}" for one, other, *_ in asked],
            "the start of a name": [f"search?q={street[:4]}" for street, *_ in asked],
            "a tile of zoom 8 to 15": [_tile(random.randint(8, 15), lon, lat) for *_, lon, lat in asked],
        }.items():
            rows.append((f"{what}: p95", f"{np.quantile([_ms(server, it) for it in paths], 0.95):.0f} ms", "50 ms"))
    return rows


def _write_city(data: Path, path: Path) -> list[Sample]:
    """Each copy's streets have names of their own."""
    features = json.loads((data / "streets" / "cambridge_centrelines.geojson").read_text())["features"]
    features = [it for it in features if it["geometry"]["type"] == "LineString" and it["properties"].get("Street")]
    at_node = {it["properties"].get("ToNode"): it["properties"]["Street"] for it in features}
    samples, random = [], Random(0)
    with path.open("w") as file:
        for copy, place in enumerate(product(range(COLUMNS), range(ROWS))):
            mark, shift = "".join(random.choices(ascii_lowercase, k=3)).title(), np.multiply(place, SHIFT_DEG)
            for number, feature in enumerate(features):
                own: dict[str, Any] = feature["properties"]
                line, street = (feature["geometry"]["coordinates"] + shift).tolist(), mark + own["Street"].lower()
                moved = {"type": "Feature", "geometry": {"type": "LineString", "coordinates": line}}
                moved["properties"] = own | {"Street": street, "Label": street, "ID": f"{own['ID']}_{copy}"}
                file.write(
                    ("," if copy or number else '{"type": "FeatureCollection", "features": [') + json.dumps(moved)
                )
                if own.get("L_From", 0) > 0:
                    samples.append(
                        (street, mark + at_node.get(own.get("FromNode"), "").lower(), own["L_From"], *line[0])
                    )
        file.write("]}")
    return samples


def _peak_mb(server: Running, work: Callable[[], object]) -> float:
    """Of the server together with the process that reads the file."""
    worker, process, peak = threading.Thread(target=work), psutil.Process(server.pid), 0
    worker.start()
    while worker.is_alive():
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(it.memory_info().rss for it in (process, *process.children(recursive=True))))
        worker.join(0.1)
    return peak / 2**20


def _tile(zoom: int, lon: float, lat: float) -> str:
    down = 0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)
    return f"streets/tiles/{zoom}/{int((lon / 360 + 0.5) * 2**zoom)}/{int(down * 2**zoom)}.mvt"


def _ms(server: Running, path: str) -> float:
    start = time.perf_counter()
    server.api.get(path).raise_for_status()
    return 1000 * (time.perf_counter() - start)
