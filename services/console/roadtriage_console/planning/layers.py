"""Uploads of roads and of accident points, which the policy's uplifts refer to."""

import uuid
from datetime import datetime
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from roadtriage.v1.planning_pb2 import LayerSet
from roadtriage_console.planning.layer_files import MAX_FILE_BYTES, read_layer
from roadtriage_contracts.layers import LayerKind, pack
from roadtriage_contracts.views.prioritise import layers
from roadtriage_core.context import Context
from roadtriage_core.web import ContextDep, Operator, Reader, max_body
from roadtriage_core.web.asking import QUEUED, ask

router = APIRouter(prefix="/api/v1/layers", tags=["planning"])
FILE_AS_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class Layer(BaseModel, from_attributes=True):
    kind: LayerKind
    name: str
    feature_count: int
    skipped_count: int = Field(description="Features and rows without a usable position or shape.")
    road_classes: dict[str, int] = Field(description="How many roads there are of each class.")
    uploaded_at: datetime
    uploaded_by: str


async def _file(request: Request, _: Operator) -> bytes:
    """Unlike a declared body, it is read only once the caller is known."""
    return await request.body()


@router.get("")
def list_layers(context: ContextDep, _: Reader) -> list[Layer]:
    with context.database.read() as connection:
        return [Layer.model_validate(row) for row in connection.execute(sql.select(layers).order_by(layers.c.kind))]


@router.put("/{kind}", responses=QUEUED, openapi_extra={"requestBody": FILE_AS_BODY})
@max_body(MAX_FILE_BYTES)
def upload_layer(
    context: ContextDep,
    caller: Operator,
    kind: LayerKind,
    data: Annotated[bytes, Depends(_file)],
    name: Annotated[str, Query(max_length=200, description="The file's name, to show.")] = "",
) -> list[Layer]:
    """Roads: OSM (XML or PBF) or GeoJSON. Accidents: CSV or GeoJSON. Either may be packed with bzip2 or gzip."""
    layer, key = read_layer(kind, data), f"layers/{uuid.uuid4().hex}"
    context.photos.store.keep(key, pack(layer.arrays))
    message = LayerSet(actor=caller.name, kind=kind, store_key=key, name=name, road_classes=layer.road_classes)
    message.feature_count, message.skipped_count = layer.feature_count, layer.skipped_count
    _replace(context, message)
    return list_layers(context, caller)


@router.delete("/{kind}", responses=QUEUED)
def remove_layer(context: ContextDep, caller: Operator, kind: LayerKind) -> list[Layer]:
    _replace(context, LayerSet(actor=caller.name, kind=kind))
    return list_layers(context, caller)


def _replace(context: Context, message: LayerSet) -> None:
    with context.database.read() as connection:
        old_key = connection.scalar(sql.select(layers.c.store_key).where(layers.c.kind == message.kind))
    ask(context, message)
    if old_key:
        context.photos.store.delete(old_key)
