"""The files that a database refers to, and their copying between stores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sql

from roadtriage_contracts import layers
from roadtriage_contracts.views.dispatch import stops
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.segment import LOST, previews
from roadtriage_contracts.views.streets import layers as layer_table
from roadtriage_core.database import Database
from roadtriage_core.errors import LostFileError
from roadtriage_core.store import Store
from roadtriage_core.store.photos import key_of, original_key, preview_key, unblurred_preview_key
from roadtriage_ingest.privacy.markers import ERASED_FOLDER
from roadtriage_ingest.surveys.video_parts import part_keys
from roadtriage_ingest.tables import surveys

FOLDERS = ("originals", "blurred", "previews", ERASED_FOLDER, "layers", "surveys")
THREADS, FILES_AT_ONCE = 8, 1000
JPEG_END = b"\xff\xd9"


def _made(owners: sql.Select[str, str], key: sql.ColumnElement[str]) -> sql.Select[str, str]:
    return owners.join(previews, previews.c.photo_key == key).where(previews.c.model != LOST)


_PICTURE = sql.func.coalesce(reports.c.photo_key, reports.c.kept_preview)
_SHOWN = _made(sql.select(reports.c.id, _PICTURE).select_from(reports), _PICTURE)
_OF_CREWS = sql.select(stops.c.work_order_id, stops.c.photo_key).where(stops.c.photo_key.is_not(None))


class Fault(NamedTuple):
    kind: str
    """`missing` or `damaged`."""
    key: str
    owner: str


def referenced(database: Database) -> dict[str, str]:
    """What each file belongs to, by its key. The database may be at any revision."""
    found: dict[str, str] = {}
    with database.read() as connection:
        blurs = sql.inspect(connection).has_table(previews.name)
        photos = sql.select(reports.c.id, reports.c.photo_key).where(reports.c.photo_key.is_not(None))
        for report_id, photo_key in connection.execute(photos.execution_options(yield_per=10_000)):
            keys = [original_key(photo_key), *([] if blurs else [unblurred_preview_key(photo_key)])]
            found |= dict.fromkeys(keys, f"report {report_id}")
        if blurs:
            found |= {preview_key(key): f"report {report_id}" for report_id, key in connection.execute(_SHOWN)}
            for order_id, key in connection.execute(_OF_CREWS):
                found[original_key(key)] = f"work order {order_id}"
            found |= {
                preview_key(key): f"work order {it}"
                for it, key in connection.execute(_made(_OF_CREWS, stops.c.photo_key))
            }
        for kind, key in connection.execute(sql.select(layer_table.c.kind, layer_table.c.store_key)):
            found[key] = f"the layer of {kind}"
        videos = sql.select(surveys.c.id, surveys.c.stored_bytes).where(surveys.c.video_digest.is_not(None))
        for survey_id, size_bytes in connection.execute(videos):
            found |= dict.fromkeys(part_keys(survey_id, size_bytes), f"survey {survey_id}")
    return found


def present(store: Store) -> set[str]:
    return {key for folder in FOLDERS for key in store.keys(folder)}


def copy(files: dict[str, str], source: Store, target: Store | None) -> list[Fault]:
    """Reads each file, and keeps it in `target` if it is sound. Gives the others."""

    def copy_one(key: str) -> Fault | None:
        data = source.get(key)
        if data is None or not _is_sound(key, data):
            return Fault("missing" if data is None else "damaged", key, files[key])
        if target:
            target.keep(key, data)
        return None

    return list(filter(None, _in_parallel(copy_one, sorted(files))))


def _is_sound(key: str, data: bytes) -> bool:
    folder, name = key.split("/")[0], key.split("/")[-1]
    if folder == "layers":
        try:
            layers.unpack(data)
        except LostFileError:
            return False
    if folder == "originals":
        return key_of(data) == name
    return data.endswith(JPEG_END) if folder in ("blurred", "previews") else bool(data)


def _in_parallel(work: Callable[[str], Fault | None], keys: Iterable[str]) -> Iterator[Fault | None]:
    waiting = iter(keys)
    with ThreadPoolExecutor(THREADS) as threads:
        while some := list(islice(waiting, FILES_AT_ONCE)):
            yield from threads.map(work, some)
