"""What the index of all photos finds: edited copies from elsewhere, and the places of photos without a position."""

import csv
import itertools
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

from roadtriage_cli import services
from roadtriage_cli.settings import Settings
from roadtriage_console.exports.records import report_records
from roadtriage_contracts.status import Status
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import open_context
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission

Row = tuple[str, str, str]
Send = Callable[[bytes, bool], dict[str, Any]]
KNOWN, COPIES, STRANGERS = 300, 100, 100
STEP_DEGREES = 0.01


def run(data: Path) -> list[Row]:
    with TemporaryDirectory() as folder, closing(open_context(Settings(data_dir=Path(folder)))) as context:
        built = services.build(context, ("segment", "detect", "dedupe"))
        workers = Workers([stage for service in built for stage in service.stages], context.database, context.bus, 0)
        longitudes = (step * STEP_DEGREES for step in itertools.count(1))

        def send(photo: bytes, located: bool) -> dict[str, Any]:
            """A located photo is a kilometre from all others."""
            lat, lon = (10.0, next(longitudes)) if located else (None, None)
            receipt = Intake(context).submit(Submission("photo", photo, lat=lat, lon=lon))
            while workers.step():
                pass
            with context.database.read() as connection:
                return report_records(connection, [receipt.report_id])[0][1]

        return _scenes(data / "damage", send) + _places(data / "sameplace", send)


def _scenes(folder: Path, send: Send) -> list[Row]:
    rng = np.random.default_rng(1)
    scenes = {row["scene"]: folder / "images" / row["split"] / f"{row['name']}.jpg" for row in _manifest(folder)}
    paths = list(scenes.values())
    photos = [paths[index].read_bytes() for index in rng.permutation(len(paths))[: KNOWN + STRANGERS]]
    known = [send(photo, True) for photo in photos[:KNOWN]]
    strangers = [send(photo, False) for photo in photos[KNOWN:]]
    far = [send(_edited(photo, rng), True) for photo in photos[:COPIES]]
    stripped = [send(_edited(photo, rng), False) for photo in photos[COPIES : 2 * COPIES]]
    placed = [copy["place_id"] == first["place_id"] for copy, first in zip(stripped, known[COPIES:], strict=False)]
    return [
        ("edited copies from elsewhere that are flagged", _count([_is_flagged(it) for it in far]), "90%"),
        ("edited copies without a position that join their place", _count(placed), "70%"),
        ("unrelated photos that are flagged", _count([_is_flagged(it) for it in known]), "0"),
        ("unrelated photos without a position that get one", _count([it["lat"] is not None for it in strangers]), "0"),
    ]


def _places(folder: Path, send: Send) -> list[Row]:
    groups = [list(rows) for _, rows in itertools.groupby(_manifest(folder), lambda row: row["place"])]

    def send_each(view: int, located: bool) -> list[dict[str, Any]]:
        return [send((folder / f"{rows[view]['name']}.jpg").read_bytes(), located) for rows in groups]

    firsts = send_each(0, True)
    rows = []
    for title, view in (("second", 1), ("last", -1)):
        joined = [a["place_id"] == b["place_id"] for a, b in zip(firsts, send_each(view, False), strict=True)]
        rows.append((f"{title} views without a position that join their place", _count(joined), "70%"))
    return rows


def _manifest(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "manifest.csv").read_text().splitlines()))


def _edited(photo: bytes, rng: np.random.Generator) -> bytes:
    """Turned by up to 8 degrees, cropped to between 60% and all of each side, shrunk by up to half, and saved again."""
    bgr = np.asarray(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR))
    size_wh = np.array(bgr.shape[1::-1])
    turn = cv2.getRotationMatrix2D((size_wh / 2).tolist(), rng.uniform(-8, 8), 1)
    kept_wh = size_wh * rng.uniform(0.6, 1, 2)
    turn[:, 2] -= (size_wh - kept_wh) * rng.random(2)
    cropped, scale = cv2.warpAffine(bgr, turn, kept_wh.astype(int).tolist()), rng.uniform(0.5, 1)
    small = cv2.resize(cropped, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()


def _is_flagged(report: dict[str, Any]) -> bool:
    return bool(report["status"] == Status.REUSED_PHOTO)


def _count(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"
