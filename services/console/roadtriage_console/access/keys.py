"""API keys."""

from datetime import UTC, datetime
from typing import Annotated

import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.access.lockout import require_an_administrator
from roadtriage_console.access.names import Name
from roadtriage_console.tables import accounts
from roadtriage_core.database import lock
from roadtriage_core.database.shared_tables import credentials, key_uses
from roadtriage_core.times import YEARS
from roadtriage_core.web import Admin, Caller, ContextDep, Problem, Scope, note
from roadtriage_core.web.credentials import Kind, implied, issue

router = APIRouter(prefix="/api/v1/keys", tags=["access"])
Scopes = Annotated[list[Scope], Field(min_length=1)]
KEYS = sql.select(credentials, key_uses.c.at.label("last_used_at")).where(credentials.c.kind == Kind.KEY)
KEYS = KEYS.outerjoin(key_uses, key_uses.c.id == credentials.c.id)
LOCK = "access"


class KeyRequest(BaseModel, extra="forbid"):
    name: Name
    scopes: Scopes
    expires_at: AwareDatetime | None = Field(None, description="By default it lasts until it is revoked.")


class Key(BaseModel, from_attributes=True):
    id: str
    name: str
    scopes: list[Scope]
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None = Field(description="To within a minute.")


class NewKey(Key):
    token: str = Field(description="Shown this once.")


def make_key(connection: Connection, caller: Caller, wanted: KeyRequest) -> NewKey:
    """Keys may share a name, so that one can replace another."""
    lock(connection, LOCK)
    if connection.scalar(sql.select(accounts.c.name).where(accounts.c.name == wanted.name)):
        raise Problem(
            409,
            f"An account is called {wanted.name}. Choose another name, so that the history can tell them apart.",
            "name",
        )
    if wanted.expires_at and not datetime.now(UTC) < wanted.expires_at < datetime(YEARS[-1], 1, 1, tzinfo=UTC):
        raise Problem(422, f"Choose a day between tomorrow and {YEARS[-1]}.", "expires_at")
    key_id, token = issue(connection, Kind.KEY, wanted.name, wanted.scopes, until=wanted.expires_at)
    note(connection, caller, "key_created", key_id, f"{wanted.name}: {', '.join(implied(wanted.scopes))}")
    return NewKey(**connection.execute(KEYS.where(credentials.c.id == key_id)).one()._asdict(), token=token)


@router.get("")
def list_keys(context: ContextDep, _: Admin) -> list[Key]:
    with context.database.read() as connection:
        return [Key.model_validate(row) for row in connection.execute(KEYS.order_by(credentials.c.created_at))]


@router.post("", status_code=201)
def create_key(context: ContextDep, caller: Admin, wanted: KeyRequest) -> NewKey:
    with context.database.write() as connection:
        return make_key(connection, caller, wanted)


@router.delete("/{key_id}", status_code=204)
def revoke_key(context: ContextDep, caller: Admin, key_id: str) -> None:
    """Also ends the sessions that were opened with it."""
    with context.database.write() as connection:
        lock(connection, LOCK)
        key = connection.execute(KEYS.where(credentials.c.id == key_id)).first()
        if key is None:
            raise Problem(404, "There is no such key.", "key_id")
        connection.execute(credentials.delete().where((credentials.c.id == key_id) | (credentials.c.parent == key_id)))
        connection.execute(key_uses.delete().where(key_uses.c.id == key_id))
        if Scope.ADMIN in key.scopes and not (key.expires_at and key.expires_at < datetime.now(UTC)):
            require_an_administrator(context, connection, "key_id", None)
        note(connection, caller, "key_revoked", key_id, key.name)
