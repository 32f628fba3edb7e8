"""Uploads of the city's streets, districts and accidents."""

from collections.abc import AsyncIterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field

from roadtriage.v1.planning_pb2 import LayerChanged, LayerSet
from roadtriage_contracts.layers import MAX_FILE_BYTES, LayerKind
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_core.web import ContextDep, Operator, Problem, Reader, max_body
from roadtriage_core.web.actions import wait_for_stages
from roadtriage_core.web.asking import QUEUED, ask
from roadtriage_streets.layer_files.fields import ROLES
from roadtriage_streets.layers import stored
from roadtriage_streets.reading_apart import read_apart
from roadtriage_streets.tables import layers

router = APIRouter(prefix="/api/v1/layers", tags=["streets"])
FILE_AS_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


class Reading(BaseModel):
    feature_count: int
    skipped_count: int = Field(description="Features and rows without a usable position or shape.")
    road_classes: dict[str, int] = Field(description="How many roads there are of each class.")
    roles: list[str] = Field(description="What a field can be taken for.")
    fields: dict[str, str] = Field({}, description="The field that was taken for each role.")
    examples: dict[str, str] = Field({}, description="A value of each of those.")
    headings: list[str] = Field([], description="All of the file's fields.")
    bounds: tuple[float, float, float, float] | None = Field(None, description="West, south, east, north.")


class Layer(Reading):
    kind: LayerKind
    name: str
    uploaded_at: datetime
    uploaded_by: str


async def _file(request: Request, _: Operator) -> AsyncIterator[Path]:
    """Unlike a declared body, it is read only once the caller is known, and never held in memory."""
    with TemporaryDirectory() as folder:
        with (path := Path(folder) / "layer").open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)
        yield path


def _fields(
    field: Annotated[tuple[str, ...], Query(description="A correction, as `name=ST_LABEL`. Repeatable.")] = (),
) -> dict[str, str]:
    if any("=" not in pair for pair in field):
        raise Problem(422, "Write each correction as a role, an equals sign and a field, as name=ST_LABEL.", "field")
    return {role: heading for role, _, heading in (pair.partition("=") for pair in field)}


File = Annotated[Path, Depends(_file)]
Fields = Annotated[dict[str, str], Depends(_fields)]


@router.get("")
def list_layers(context: ContextDep, _: Reader) -> list[Layer]:
    with context.database.read() as connection:
        rows = connection.execute(sql.select(layers).order_by(layers.c.kind))
        return [Layer(**row._asdict(), **(row.reading or {}), roles=list(ROLES[row.kind])) for row in rows]


@router.post("/{kind}/preview", openapi_extra={"requestBody": FILE_AS_BODY})
@max_body(MAX_FILE_BYTES)
def preview_layer(context: ContextDep, _: Operator, kind: LayerKind, chosen: Fields, file: File) -> Reading:
    """Says how the file would be read, and changes nothing."""
    layer = read_apart(kind, file, chosen, _corrections(context, kind))
    return Reading(**layer._asdict(), **layer.reading, roles=list(ROLES[kind]))


@router.put("/{kind}", responses=QUEUED, openapi_extra={"requestBody": FILE_AS_BODY})
@max_body(MAX_FILE_BYTES)
def upload_layer(
    context: ContextDep,
    caller: Operator,
    kind: LayerKind,
    chosen: Fields,
    file: File,
    name: Annotated[str, Query(max_length=200, description="The file's name, to show.")] = "",
) -> list[Layer]:
    """Replaces the layer of this kind. Corrections are remembered for newer files that have the same fields."""
    layer = read_apart(kind, file, chosen, _corrections(context, kind))
    _replace(context, stored(context.photos.store, kind, layer, name, caller.name))
    return list_layers(context, caller)


@router.delete("/{kind}", responses=QUEUED)
def remove_layer(context: ContextDep, caller: Operator, kind: LayerKind) -> list[Layer]:
    _replace(context, LayerSet(actor=caller.name, kind=kind))
    return list_layers(context, caller)


def _current(context: Context, kind: str) -> Record | None:
    with context.database.read() as connection:
        return connection.execute(sql.select(layers).where(layers.c.kind == kind)).first()


def _corrections(context: Context, kind: str) -> Any:
    old = _current(context, kind)
    return old.reading["corrections"] if old and old.reading else {}


def _replace(context: Context, message: LayerSet) -> None:
    old = _current(context, message.kind)
    with context.database.read() as connection:
        before = events.head(connection)
    ask(context, message)
    if old:
        context.photos.store.delete(old.store_key)
    with context.database.read() as connection:
        changes = events.since(connection, before, [LayerChanged], 1)
    wait_for_stages(context, changes)  # So that a small city's next read shows the new scores and addresses.
