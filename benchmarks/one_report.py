"""One report from its bytes to its rank, beside the two networks of the paper."""

import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.workloads import real_photos
from roadtriage_cli import services
from roadtriage_cli.settings import Settings
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import open_context
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission

REPORTS, PEER_RUNS = 60, 5


def run(data: Path) -> list[tuple[str, str, str]]:
    ours_s, paper_s = _ours_s(real_photos(data, REPORTS)), _paper_s()
    measured = f"{paper_s / ours_s:.1f}x: {1000 * ours_s:.0f} ms to {1000 * paper_s:.0f} ms"
    return [("one report, start to finish, to ResNet34-UNet and YOLOv5l in PyTorch", measured, "25x")]


def _ours_s(photos: list[Path]) -> float:
    times = []
    with TemporaryDirectory() as folder, closing(open_context(Settings(data_dir=Path(folder)))) as context:
        built = services.build(context, ("segment", "detect", "dedupe", "prioritise"))
        workers = Workers([stage for service in built for stage in service.stages], context.database, context.bus, 0)
        for number, photo in enumerate(photos):
            submission = Submission(photo.name, photo.read_bytes(), lat=29.6 + number / 200, lon=-95.4)
            started = time.perf_counter()
            Intake(context).submit(submission)
            while workers.step():
                pass
            times.append(time.perf_counter() - started)
    return median(times)


def _paper_s() -> float:
    from roadtriage_training.networks.architectures import build
    from roadtriage_training.recipe import Recipe

    # isort: split
    import torch

    total_s = 0.0
    for task, architecture, side_px in (("segmenter", "resnet34", 384), ("detector", "yolov5l", 640)):
        fields = {"task": task, "architecture": architecture, "side_px": side_px, "pretrained": False, "epochs": 1}
        network, image = (
            build(Recipe.model_validate(fields)).eval(),
            torch.zeros(1, side_px, side_px, 3, dtype=torch.uint8),
        )
        times = []
        with torch.inference_mode():
            for _ in range(PEER_RUNS):
                started = time.perf_counter()
                network(image)
                times.append(time.perf_counter() - started)
        total_s += median(times)
    return total_s
