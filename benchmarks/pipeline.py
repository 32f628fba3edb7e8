"""`roadtriage run` beside stock YOLO11n detection on the same photos."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.workloads import command, locate, phone_photos, real_photos

SMALL_PHOTOS, PHONE_PHOTOS = 500, 120
START_UP_PHOTOS = 24  # Enough to load every model and library that the whole run needs.
PEER_PHOTOS = 60


def run(data: Path) -> list[tuple[str, str, str]]:
    rows = []
    with TemporaryDirectory() as name:
        folder = Path(name)
        out = ("--out", folder / "out")
        small, large = real_photos(data, SMALL_PHOTOS), phone_photos(data, PHONE_PHOTOS, folder)
        one_photo = locate(small[:1], folder / "one.csv")
        rows.append(("`roadtriage --help`", f"{min(command('--help').wall_s for _ in range(3)):.2f} s", "0.2 s"))
        rows.append(
            ("`run` on one photo", f"{min(command('run', one_photo, *out).wall_s for _ in range(3)):.2f} s", "2 s")
        )
        houston = command("run", data / "requests/houston_2019.csv", "--include-closed", *out)
        rows.append(("`run` on 5,750 Houston requests", f"{houston.wall_s:.1f} s", "15 s"))
        for what, photos in (("about 640 px", small), ("12 megapixels", large)):
            few = command("run", locate(photos[:START_UP_PHOTOS], folder / "few.csv"), *out).wall_s
            whole = command("run", locate(photos, folder / "all.csv"), *out).wall_s
            rate, peer = (len(photos) - START_UP_PHOTOS) / (whole - few), _stock_yolo_rate(photos[:PEER_PHOTOS])
            start_up = whole - len(photos) / rate
            measured = f"{rate / peer:.2f}x: {rate:.1f} photos/s to {peer:.1f}; start-up {start_up:.1f} s"
            rows.append((f"`run` on {len(photos)} photos of {what}, to YOLO11n `predict`", measured, "2x"))
    return rows


def _stock_yolo_rate(photos: list[Path]) -> float:
    """The better of its own choice of threads and all cores. Random weights find nothing, which only helps it."""
    import roadtriage_training  # noqa: F401  # It turns off the libraries' usage reports.

    # isort: split
    import torch
    from ultralytics import YOLO

    model, rates = YOLO("yolo11n.yaml"), []
    model.predict(photos[0], imgsz=640, device="cpu", verbose=False)
    own_choice = torch.get_num_threads()
    for threads in (len(os.sched_getaffinity(0)), own_choice):
        torch.set_num_threads(threads)
        started = time.perf_counter()
        for photo in photos:
            model.predict(photo, imgsz=640, device="cpu", verbose=False)
        rates.append(len(photos) / (time.perf_counter() - started))
    return max(rates)
