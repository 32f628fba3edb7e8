"""Turns submissions into reports. The photo and the report are committed before anyone gets an answer."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import execute_where_in, next_number
from roadtriage_core.errors import UnreadableError
from roadtriage_core.ids import short_id
from roadtriage_core.imaging import images
from roadtriage_core.store.photos import key_of
from roadtriage_ingest.drafts import Change, Columns, Draft, Receipt
from roadtriage_ingest.imports.batch import Batch
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.locating import Locator
from roadtriage_ingest.metadata import Metadata, read_metadata
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import erasures, reports

UNUSED_NUMBERS_FROM = 2**40
_NO_TAGS = Metadata()
_ERASED = sql.select(erasures.c.photo_key).distinct()


class Intake:
    def __init__(self, context: Context, asset: Asset = Asset.ROAD, origin: Origin | None = None) -> None:
        self._context, self._asset, self._origin = context, asset, origin or Origin()
        self._zone = cache(context.timezone)
        self._locator = Locator(context)
        self.repeated_photos: set[str] = set()
        """Of the submissions that were known already. Each was stored again, and may have no report that uses it."""

    def submit(self, submission: Submission) -> Receipt:
        return self.commit([self.prepare(submission)], background=False)[0]

    def prepare(self, submission: Submission) -> Draft | Receipt:
        """The slow part, which may run on any thread."""
        if submission.stored:
            return Receipt(submission.source, str(submission.sender_id), change=Change.NONE)
        try:
            if submission.error:
                raise UnreadableError(submission.error)
            photo, tags = self._take_photo(submission.photo)
        except UnreadableError as error:
            return Receipt(submission.source, submission.sender_id or short_id("u", submission.source), str(error))
        given = submission.position_problem or (submission.lat, submission.lon) != (None, None)
        # Coordinates that were given win over the photo's, even when they turn out to be unusable.
        position = self._locator.by_coordinates(submission if given else tags)
        request, camera = submission.request, submission.camera or tags.camera
        taken_at = submission.taken_at or tags.taken_at
        # The first holds no time that depends on the zone's setting, so changing that makes no second report.
        times = [
            (request and request.written_time) or submission.taken_at,
            taken_at,
            *([tags.taken_at] if request else []),
        ]
        content = photo["photo_key"], self._asset, position["lat"], position["lon"]
        digests = [short_id("r", *content, time, submission.claimed) for time in dict.fromkeys(times)]
        address = request.address if request else submission.address
        if address and position["lat"] is None:  # Rows that differ only in their address are two requests.
            digests.insert(0, short_id("r", digests[0], address))
        position = self._locator.or_by_address(position, address)
        row = {
            "id": submission.sender_id or digests[0],
            "digest": digests[0],
            "source": submission.source,
            "asset": self._asset,
            "taken_at": taken_at,
            "reported_at": submission.taken_at if request else None,
            "claimed_class": submission.claimed,
            "chose_class": bool(submission.claimed and submission.chose_class),
            "camera": camera and asdict(camera),
            "mount": submission.mount and asdict(submission.mount),
            "survey": submission.survey,
            "note": None if given else tags.note,
        }
        return Draft(submission, row | photo | position, digests)

    def commit(self, prepared: Sequence[Draft | Receipt], *, background: bool) -> list[Receipt]:
        """Stores the drafts in this order. Only a newer row of a request changes a report that is stored already."""
        drafts = [item for item in prepared if isinstance(item, Draft)]
        with self._context.database.write() as connection:
            batch = Batch(connection, drafts, self._origin, next_number(connection, reports.c.number))
            receipts = [batch.add(item) if isinstance(item, Draft) else item for item in prepared]
            results = [(it, receipt) for it, receipt in zip(prepared, receipts, strict=True) if isinstance(it, Draft)]
            self._store_again_if_erased(connection, [it for it, receipt in results if receipt.change != Change.NONE])
            logged = events.append(connection, batch.write(connection), background=background)
        self._context.bus.publish(logged)
        self.repeated_photos |= {it.row["photo_key"] for it, receipt in results if receipt.repeat} - {None}
        return receipts

    def _store_again_if_erased(self, connection: Connection, drafts: list[Draft]) -> None:
        """Erasing another report with the same photo may have removed it since `prepare`. Both hold one lock."""
        photos = {draft.row["photo_key"]: draft.submission.photo for draft in drafts if draft.row["photo_key"]}
        for row in execute_where_in(connection, _ERASED, erasures.c.photo_key, photos):
            self._take_photo(photos[row.photo_key])

    def _take_photo(self, photo: Path | bytes | None) -> tuple[Columns, Metadata]:
        if photo is None:
            return {"photo_key": None, "width_px": None, "height_px": None}, _NO_TAGS
        data = photo if isinstance(photo, bytes) else _read(photo)
        key, decoded = self._store(data, photo if isinstance(photo, Path) else None)
        tags = read_metadata(images.open_photo(data), self._zone())
        return {"photo_key": key, "width_px": decoded.full_wh[0], "height_px": decoded.full_wh[1]}, tags

    def _store(self, data: bytes, origin: Path | None) -> tuple[str, images.Photo]:
        return self._context.photos.add(data, origin)


class Preview(Intake):
    """Gives the receipts that an Intake would, and stores nothing."""

    def __init__(self, context: Context, asset: Asset, origin: Origin) -> None:
        super().__init__(context, asset, origin)
        self._batch: Batch | None = None

    def commit(self, prepared: Sequence[Draft | Receipt], *, background: bool) -> list[Receipt]:
        drafts = [item for item in prepared if isinstance(item, Draft)]
        with self._context.database.read() as connection:
            if self._batch:
                self._batch.look_up(connection, drafts)
            else:
                self._batch = Batch(connection, drafts, self._origin, UNUSED_NUMBERS_FROM)
        return [self._batch.add(item) if isinstance(item, Draft) else item for item in prepared]

    def _store(self, data: bytes, origin: Path | None) -> tuple[str, images.Photo]:
        return key_of(data), images.decode(data)


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UnreadableError(f"{path} is not an ordinary file.")
        images.check_size(path.stat().st_size)
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise UnreadableError(f"The photo {path} cannot be opened: {getattr(error, 'strerror', error)}.") from error
