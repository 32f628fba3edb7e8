"""The ids of all that was erased, kept in the photo store too, so that they outlive the database that knew them."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_core.context import Context
from roadtriage_core.ids import short_id
from roadtriage_core.store import Store
from roadtriage_ingest.tables import comments, reporters, reports

ERASED_FOLDER = "erased"
CATCH_UP_S = 3600.0
REPORT, COMMENT = "report", "comment"


class Marker(NamedTuple):
    kind: str
    id: str

    @property
    def key(self) -> str:
        return f"{ERASED_FOLDER}/{self.kind}/{short_id('e', self.id)}"


def keep(store: Store, markers: Collection[Marker]) -> None:
    known = set(store.keys(ERASED_FOLDER)) if markers else set()
    for marker in markers:
        if marker.key not in known:
            store.keep(marker.key, marker.id.encode())


def catch_up(context: Context) -> None:
    """For the erasures of an earlier release, and those whose process ended halfway."""
    with context.database.read() as connection:
        erased = in_database(connection)
    keep(context.photos.store, erased)


def in_store(store: Store) -> set[Marker]:
    return {Marker(key.split("/")[1], (store.get(key) or b"").decode()) for key in store.keys(ERASED_FOLDER)}


def in_database(connection: Connection) -> set[Marker]:
    erased = sql.select(reports.c.id).where(reports.c.number == reporters.c.report, reporters.c.erased_at.is_not(None))
    said = connection.scalars(sql.select(comments.c.id).where(comments.c.erased)).all()
    return {Marker(REPORT, it) for it in connection.scalars(erased)} | {Marker(COMMENT, it) for it in said}
