"""Turns submissions into reports. The photo and the report are committed before anyone gets an answer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Connection, Table

from roadtriage.v1.pipeline_pb2 import PhotoAccepted, ReportNoted, ReportRef
from roadtriage_core import events, images, tiles
from roadtriage_core.camera import Camera
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import among, insert, next_number
from roadtriage_core.errors import UnreadableError
from roadtriage_core.ids import short_id
from roadtriage_core.position import position_problem
from roadtriage_core.tables.ingest import reports
from roadtriage_core.tables.reporters import erasures
from roadtriage_ingest.metadata import Metadata, read_metadata
from roadtriage_ingest.submission import Submission

_ERASED = sql.select(erasures.c.photo_key).distinct()


@dataclass(frozen=True)
class Receipt:
    source: str
    report_id: str
    error: str | None = None
    """Why the submission is unreadable. Nothing was stored for it."""
    repeat: bool = False


@dataclass(frozen=True)
class Draft:
    """A report whose photo is stored, and which waits for its commit."""

    source: str
    row: dict[str, Any]
    photo: Path | bytes | None
    attached: list[tuple[Table, dict[str, Any]]] = field(default_factory=list)
    """Rows of other tables that commit with a new report. Each gets its number as `report`."""


class Intake:
    def __init__(self, context: Context, asset: Asset = Asset.ROAD) -> None:
        self._context, self._asset = context, asset

    def submit(self, submission: Submission) -> Receipt:
        return self.commit([self.prepare(submission)], background=False)[0]

    def prepare(self, submission: Submission) -> Draft | Receipt:
        """The slow part, which may run on any thread."""
        if submission.stored:
            return Receipt(submission.source, str(submission.sender_id), repeat=True)
        try:
            if submission.error:
                raise UnreadableError(submission.error)
            photo, tags = self._store_photo(submission.photo)
        except UnreadableError as error:
            return Receipt(submission.source, submission.sender_id or short_id("u", submission.source), str(error))
        content = {
            "photo_key": photo["photo_key"],
            "asset": self._asset,
            "taken_at": submission.taken_at or tags.taken_at,
            "claimed_class": submission.claimed,
        } | self._position(submission, tags)
        digest = short_id(
            "r", *(content[name] for name in ("photo_key", "asset", "lat", "lon", "taken_at", "claimed_class"))
        )
        identity = {"id": submission.sender_id or digest, "digest": digest, "source": submission.source}
        camera = submission.camera or tags.camera
        rest = {"closed": submission.closed, "camera": camera and asdict(camera), "survey": submission.survey}
        return Draft(submission.source, identity | photo | content | rest, submission.photo)

    def commit(self, prepared: Sequence[Draft | Receipt], *, background: bool) -> list[Receipt]:
        """Stores the drafts in this order. One that is stored already changes nothing, unless it has since closed."""
        with self._context.database.write() as connection:
            batch = _Batch(connection, [item for item in prepared if isinstance(item, Draft)])
            receipts = [batch.add(item) if isinstance(item, Draft) else item for item in prepared]
            fresh = [it for it, receipt in zip(prepared, receipts, strict=True) if not receipt.repeat]
            self._store_again_if_erased(connection, [it for it in fresh if isinstance(it, Draft)])
            logged = events.append(connection, batch.write(), background=background)
        self._context.bus.publish(logged)
        return receipts

    def _store_again_if_erased(self, connection: Connection, drafts: list[Draft]) -> None:
        """Erasing another report with the same photo may have removed it since `prepare`. Both hold one lock."""
        photos = {draft.row["photo_key"]: draft.photo for draft in drafts if draft.row["photo_key"]}
        for row in among(connection, _ERASED, erasures.c.photo_key, photos):
            self._store_photo(photos[row.photo_key])

    def _store_photo(self, photo: Path | bytes | None) -> tuple[dict[str, Any], Metadata]:
        if photo is None:
            return {"photo_key": None, "width_px": None, "height_px": None}, Metadata()
        data = photo if isinstance(photo, bytes) else _read(photo)
        key, decoded = self._context.photos.add(data, photo if isinstance(photo, Path) else None)
        tags = read_metadata(images.open_photo(data), self._context.settings.timezone)
        return {"photo_key": key, "width_px": decoded.full_wh[0], "height_px": decoded.full_wh[1]}, tags

    def _position(self, submission: Submission, tags: Metadata) -> dict[str, Any]:
        """Coordinates that were given win over the photo's, even when they turn out to be unusable."""
        given = submission.position_problem or (submission.lat, submission.lon) != (None, None)
        found = submission if given else tags
        lat, lon, problem = found.lat, found.lon, found.position_problem
        if lat is None or lon is None or problem or (problem := position_problem(lat, lon, None)):
            problem = problem or "No position was given, and there is none in a photo's tags."
            return {"lat": None, "lon": None, "accuracy_m": None, "position_problem": problem}
        problem = position_problem(lat, lon, self._context.settings.service_area)
        return {"lat": lat, "lon": lon, "accuracy_m": found.accuracy_m, "position_problem": problem}


class _Batch:
    """Gives out the ids and numbers of one transaction."""

    def __init__(self, connection: Connection, drafts: list[Draft]) -> None:
        self._connection = connection
        self._next_number, self._now = next_number(connection, reports.c.number), datetime.now(UTC)
        ids = (name for draft in drafts for name in (draft.row["id"], _second_id(draft.row)))
        stored = among(connection, reports, reports.c.id, ids)
        self._known: dict[str, dict[str, Any]] = {row.id: dict(row._mapping) for row in stored}
        self._new: list[dict[str, Any]] = []
        self._attached: list[tuple[Table, dict[str, Any]]] = []
        self._closed: list[dict[str, Any]] = []

    def add(self, draft: Draft) -> Receipt:
        row = dict(draft.row)
        if self._known.get(row["id"], row)["digest"] != row["digest"]:
            row["id"] = _second_id(row)
        known = self._known.get(row["id"])
        if known is None:
            self._known[row["id"]] = row = row | {
                "number": self._next_number + len(self._new),
                "received_at": self._now,
            }
            self._new.append(row)
            self._attached += [(table, columns | {"report": row["number"]}) for table, columns in draft.attached]
        elif row["closed"] and not known["closed"]:
            known["closed"] = True
            self._closed.append(known)
        return Receipt(draft.source, row["id"], repeat=known is not None)

    def write(self) -> list[PhotoAccepted | ReportNoted]:
        insert(self._connection, reports, self._new)
        for table, columns in self._attached:
            insert(self._connection, table, [columns])
        among(self._connection, reports.update().values(closed=True), reports.c.id, (row["id"] for row in self._closed))
        accepted = [(PhotoAccepted if row["photo_key"] else ReportNoted)(report=reference(row)) for row in self._new]
        return [*accepted, *(ReportNoted(report=reference(row)) for row in self._closed)]


def reference(row: Any) -> ReportRef:
    ref = ReportRef(id=row["id"], number=row["number"], photo_key=row["photo_key"], asset=row["asset"])
    if row["photo_key"]:
        camera = Camera(**row["camera"]) if row["camera"] else None
        ref.tile_share = tiles.tile_share(Asset(row["asset"]), camera, (row["width_px"], row["height_px"]))
    return ref


def _second_id(row: dict[str, Any]) -> str:
    """For another report under an id that is taken: two tables that both count from 1 must not lose rows."""
    return f"{row['id']}~{row['digest'][2:]}"


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UnreadableError(f"{path} is not an ordinary file.")
        images.check_size(path.stat().st_size)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise UnreadableError(f"The photo {path} cannot be opened: {getattr(error, 'strerror', error)}.") from error
