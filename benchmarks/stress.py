"""Inputs that are small to send and costly to handle, each on a server of its own."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.serve import Running, settle, started

FLAT_PNGS = {"RGBA": (5400, 9000, 11_000, 12_000), "RGB": (5400, 11_000), "P": (7000,), "L": (12_000,)}
REPORTS = 20_000


def run(data: Path) -> list[tuple[str, str, str]]:
    rows = []
    for measure in (_flat_pngs, _closing):
        with TemporaryDirectory() as name, started(Path(name)) as server:
            rows.append(measure(server))
    return rows


def _flat_pngs(server: Running) -> tuple[str, str, str]:
    def send(png: bytes) -> bool:
        return server.api.post("intake/reports", data={"lat": "29.7", "lon": "-95.4"}, files={"photo": png}).is_success

    pngs = []
    for mode, side_px in ((mode, side_px) for mode, sides_px in FLAT_PNGS.items() for side_px in sides_px):
        Image.new(mode, (side_px, side_px)).save(file := io.BytesIO(), "PNG")
        pngs.append(file.getvalue())
    idle_mb = server.peak_mb()
    with ThreadPoolExecutor(len(pngs)) as senders:
        accepted = sum(senders.map(send, pngs))
    settle(server.api, poll_s=0.2)
    measured = f"{server.peak_mb():.0f} MB, from {idle_mb:.0f} MB at rest; {len(pngs) - accepted} refused"
    return "eight flat PNGs of 29 to 144 megapixels at once", measured, "1.2 GB"


def _closing(server: Running) -> tuple[str, str, str]:
    table = "id,lat,lon\n" + "".join(f"{number},29.7,-95.4\n" for number in range(REPORTS))
    server.api.post("intake/imports", files={"files": ("requests.csv", table.encode())}).raise_for_status()
    settle(server.api, poll_s=1)
    [defect] = server.api.get("defects").json()["items"]
    start = time.perf_counter()
    server.api.post(f"defects/{defect['id']}/close", json={"outcome": "repaired"}).raise_for_status()
    settle(server.api, poll_s=0.05)
    return f"closing a defect that has {REPORTS:,} reports", f"{time.perf_counter() - start:.1f} s", "5 s"
