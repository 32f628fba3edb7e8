"""Removes the photos that crews took, when their outcome is taken back or the retention policy has run out."""

import sqlalchemy as sql
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.pipeline_pb2 import CrewPhotosDue
from roadtriage_contracts.history import RETENTION, RETENTION_APPLIED
from roadtriage_core.context import Context
from roadtriage_core.database import execute_where_in, lock
from roadtriage_dispatch.tables import stops, work_orders


class RemoveCrewPhotos:
    name = "crew-photos"
    batch_size = 1

    def __init__(self, context: Context) -> None:
        self._photos = context.photos

    def examine(self, message: CrewPhotosDue) -> CrewPhotosDue:
        return message

    def record(self, connection: Connection, findings: list[CrewPhotosDue]) -> list[Message]:
        lock(connection, work_orders.name)
        expired = [key for due in findings if due.expired for key in due.photo_keys]
        execute_where_in(connection, stops.update().values(photo_key=None), stops.c.photo_key, expired)
        keys = {key for due in findings for key in due.photo_keys}
        for key in keys - {
            it for (it,) in execute_where_in(connection, sql.select(stops.c.photo_key), stops.c.photo_key, keys)
        }:
            self._photos.remove(key)
        detail = f"crews' photos: {len(expired):,}"
        return (
            [ActionTaken(actor=RETENTION, action=RETENTION_APPLIED, subject_id=RETENTION, detail=detail)]
            if expired
            else []
        )
