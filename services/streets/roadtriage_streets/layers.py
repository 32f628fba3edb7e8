"""Puts a layer in use, and tells the other services."""

import json
import uuid
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.planning_pb2 import LayerChanged, LayerSet
from roadtriage_contracts.layers import LayerKind, pack
from roadtriage_core.database import insert, lock
from roadtriage_core.store import Store
from roadtriage_streets.tables import layers

if TYPE_CHECKING:
    from roadtriage_streets.layer_files.building import ReadLayer


def stored(store: Store, kind: LayerKind, layer: "ReadLayer", name: str, actor: str) -> LayerSet:
    """Keeps the layer's file, and gives the request to use it."""
    store.keep(key := f"layers/{uuid.uuid4().hex}", pack(layer.arrays))
    counts = {"feature_count": layer.feature_count, "skipped_count": layer.skipped_count}
    read = {"road_classes": layer.road_classes, "reading_json": json.dumps(layer.reading)}
    return ParseDict({"actor": actor, "kind": kind, "store_key": key, "name": name} | counts | read, LayerSet())


class SetLayers:
    name = "layers"
    batch_size = 8

    def examine(self, message: LayerSet) -> LayerSet:
        return message

    def record(self, connection: Connection, findings: list[LayerSet]) -> list[Message]:
        lock(connection, layers.name)
        return [message for wanted in findings for message in set_layer(connection, wanted)]


def set_layer(connection: Connection, wanted: LayerSet) -> list[Message]:
    connection.execute(layers.delete().where(layers.c.kind == wanted.kind))
    if wanted.store_key:
        row = {name: getattr(wanted, name) for name in ("kind", "store_key", "name", "feature_count", "skipped_count")}
        read = {"road_classes": dict(wanted.road_classes), "reading": json.loads(wanted.reading_json or "null")}
        insert(connection, layers, [row | read | {"uploaded_at": datetime.now(UTC), "uploaded_by": wanted.actor}])
    action = "layer_uploaded" if wanted.store_key else "layer_removed"
    done = ActionTaken(actor=wanted.actor, action=action, subject_id=wanted.kind, detail=wanted.name)
    return [done, LayerChanged(kind=wanted.kind)]
