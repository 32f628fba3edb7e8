"""`roadtriage run` beside stock YOLO11n detection on the same photos."""

import os
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.workloads import along_streets, command, locate, phone_photos, real_photos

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
        peers = _stock_yolos(folder)
        for what, photos, spacings_m in (("about 640 px", small, (30, 200)), ("12 megapixels", large, (30,))):
            in_torch, in_openvino = (_rate(model, photos[:PEER_PHOTOS]) for model in peers)
            for apart_m in spacings_m:
                few, whole = (
                    command("run", along_streets(some, folder / "some.csv", apart_m), *out).wall_s
                    for some in (photos[:START_UP_PHOTOS], photos)
                )
                rate = (len(photos) - START_UP_PHOTOS) / (whole - few)
                measured = (
                    f"{rate:.1f} photos/s: {rate / in_torch:.2f}x YOLO11n's {in_torch:.1f} in PyTorch, "
                    f"{rate / in_openvino:.2f}x its {in_openvino:.1f} in OpenVINO; "
                    f"start-up {whole - len(photos) / rate:.1f} s"
                )
                rows.append((f"`run` on {len(photos)} photos of {what}, {apart_m} m apart", measured, "2.5x, 1.5x"))
    return rows


def _stock_yolos(folder: Path) -> tuple[Any, Any]:
    """As it comes, and exported to OpenVINO. Random weights find nothing, which only helps it."""
    import roadtriage_training  # noqa: F401  # It turns off the libraries' usage reports.

    # isort: split
    from ultralytics import YOLO

    with chdir(folder):
        exported = folder / YOLO("yolo11n.yaml").export(format="openvino", imgsz=640, dynamic=True, verbose=False)
    return YOLO("yolo11n.yaml"), YOLO(exported, task="detect")


def _rate(model: Any, photos: list[Path]) -> float:
    """The better of its own choice of threads and all cores."""
    import torch

    model.predict(photos[0], imgsz=640, device="cpu", verbose=False)
    own_choice, rates = torch.get_num_threads(), []
    for threads in (len(os.sched_getaffinity(0)), own_choice):
        torch.set_num_threads(threads)
        started = time.perf_counter()
        for photo in photos:
            model.predict(photo, imgsz=640, device="cpu", verbose=False)
        rates.append(len(photos) / (time.perf_counter() - started))
    return max(rates)
