"""The search for duplicates of one new photo, as the archive grows, beside the paper's scan."""

import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import cv2
import faiss
import numpy as np
import psutil

from benchmarks.workloads import PHOTOS_PER_SPOT, real_photos
from roadtriage.v1.pipeline_pb2 import PhotoRegistered
from roadtriage_cli import services
from roadtriage_cli.settings import Settings
from roadtriage_core import geo
from roadtriage_core.arrays import Pixels
from roadtriage_core.bus import events
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import Context, open_context
from roadtriage_core.database import insert, next_number
from roadtriage_dedupe.archive import PhotoArchive, store_signatures
from roadtriage_dedupe.match import Match
from roadtriage_dedupe.matching import signature
from roadtriage_dedupe.matching.features import FLAT, extract
from roadtriage_dedupe.matching.index import CODE_BYTES, MAX_CODES, WORD_BITS
from roadtriage_dedupe.tables import views
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import reports

FILLER_PHOTOS, STORED_FILLER_PHOTOS, CHANGED_BIT_SHARE = 1000, 50, 0.1
SIZES = (1_000, 5_000, 100_000)
SPOTS, PAPER_POINTS = 20, 90


def run(data: Path) -> list[tuple[str, str, str]]:
    faiss.omp_set_num_threads(1)  # As in a service.
    photos = real_photos(data, SPOTS * PHOTOS_PER_SPOT)
    others = [photo for photo in real_photos(data, FILLER_PHOTOS) if photo not in photos]
    codes = np.concatenate([_codes(photo) for photo in others])
    measured = {size: _ours(photos, size, others[:STORED_FILLER_PHOTOS], codes) for size in SIZES}
    (small_s, _), (middle_s, _), (large_s, index_mb) = measured.values()
    scan_s = _paper_pair_s(photos) * SIZES[1]
    return [
        (
            "duplicate lookup among 5,000, to the paper's scan",
            f"{scan_s / middle_s:.0f}x: {1000 * middle_s:.1f} ms to {scan_s:.1f} s",
            "500x",
        ),
        (
            "among 100,000, to among 1,000",
            f"{large_s / small_s:.2f}x the time; {index_mb:.0f} MB of index",
            "1.5x; 300 MB",
        ),
    ]


def _codes(photo: Path) -> Pixels:
    features = extract(np.asarray(cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)), FLAT)
    return np.frombuffer(signature(features), np.uint8).reshape(-1, CODE_BYTES)


def _ours(photos: list[Path], size: int, others: list[Path], codes: Pixels) -> tuple[float, float]:
    """The mean time for a real photo with three real neighbours, and the index's memory.

    As in the paper's scan, the photos' descriptors are extracted beforehand.
    """
    with TemporaryDirectory() as folder, closing(open_context(Settings(data_dir=Path(folder)))) as context:
        _fill(context, size - len(photos), others, codes)
        stage, memory = Match(context, archive := PhotoArchive(context)), psutil.Process().memory_info
        before = memory().rss
        archive.fill(threading.Event())
        index_mb = (memory().rss - before) / 1e6
        for number, photo in enumerate(photos):
            Intake(context).submit(Submission(photo.name, photo, lat=29.5, lon=-95.5 + number // PHOTOS_PER_SPOT / 100))
        stages = [
            each for service in services.build(context, ("segment", "detect", "dedupe")) for each in service.stages
        ]
        workers = Workers(stages, context.database, context.bus, 0)
        while workers.step():
            pass
        with context.database.read() as connection:
            registered = [event.message for event in events.since(connection, 0, [PhotoRegistered], len(photos))]
        times = []
        for message in [
            each for each in registered if (each.report.number - registered[0].report.number + 1) % PHOTOS_PER_SPOT == 0
        ] * 4:
            started = time.perf_counter()
            stage.examine(message)
            times.append(time.perf_counter() - started)
        return mean(times[SPOTS:]), index_mb


def _fill(context: Context, count: int, photos: list[Path], codes: Pixels) -> None:
    """Reports elsewhere in the city. Signatures are drawn from real codes, so some words are far commoner."""
    rng = np.random.default_rng(0)
    same = {
        "digest": "",
        "source": "",
        "asset": "road",
        "received_at": datetime.now(UTC),
        "closed": False,
    }
    keys = [context.photos.add(photo.read_bytes())[0] for photo in photos]
    positions = rng.uniform((29.51, -95.5), (29.9, -95.2), (count, 2)).tolist()
    with context.database.write() as connection:
        numbered = list(enumerate(positions, next_number(connection, reports.c.number)))
        insert(
            connection,
            reports,
            [
                same | {"number": n, "id": str(n), "lat": lat, "lon": lon, "photo_key": keys[n % len(keys)]}
                for n, (lat, lon) in numbered
            ],
        )
        insert(connection, views, [{"index_position": n, "report": n, "cube": geo.cube(*at)} for n, at in numbered])
        changes = np.packbits(rng.random((len(codes), 8 * CODE_BYTES)) < CHANGED_BIT_SHARE, axis=1)
        changes[:, : WORD_BITS // 8] = 0
        drawn = (rng.choice(codes, MAX_CODES) ^ rng.choice(changes, MAX_CODES) for _ in numbered)
        store_signatures(connection, {n: each.tobytes() for (n, _), each in zip(numbered, drawn, strict=True)})


def _paper_pair_s(photos: list[Path]) -> float:
    """The scan costs this for each photo in the archive."""
    sift, matcher = cv2.SIFT.create(PAPER_POINTS), cv2.FlannBasedMatcher({"algorithm": 1, "trees": 5}, {"checks": 50})
    found = (
        sift.detectAndCompute(np.asarray(cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)), None)[1] for photo in photos
    )
    described = [each for each in found if each is not None and len(each) > 1]
    started = time.perf_counter()
    for query in described[:10]:
        for stored in described:
            matcher.knnMatch(query, stored, k=2)
    return (time.perf_counter() - started) / (10 * len(described))
