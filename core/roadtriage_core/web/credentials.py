"""Tokens: making them, and finding whose they are."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_core.context import Context
from roadtriage_core.database import Record, insert, upsert
from roadtriage_core.database.shared_tables import credentials, key_uses
from roadtriage_core.errors import OutageError


class Scope(StrEnum):
    """`operate` includes `submit` and `read`, and `admin` includes `operate`. None includes the last two."""

    SUBMIT = "submit"
    READ = "read"
    OPERATE = "operate"
    ADMIN = "admin"
    ORIGINALS = "originals"
    CREW = "crew"


class Kind(StrEnum):
    KEY = "key"
    SESSION = "session"
    LINK = "link"


LIFETIMES = {Kind.SESSION: timedelta(days=7), Kind.LINK: timedelta(minutes=5)}
USE_PRECISION = timedelta(minutes=1)
_BY_DIGEST = sql.select(credentials).where(credentials.c.digest == sql.bindparam("digest"))


@dataclass(frozen=True)
class Caller:
    name: str
    scopes: frozenset[Scope]


def plain_name(name: str) -> str:
    """A phone's keyboard adds a capital and a space, and neither makes another person."""
    return unicodedata.normalize("NFC", name.strip().lower())


def implied(scopes: Iterable[str]) -> list[Scope]:
    given = set(scopes)
    if Scope.ADMIN in given:
        given.add(Scope.OPERATE)
    if Scope.OPERATE in given:
        given |= {Scope.SUBMIT, Scope.READ}
    return [scope for scope in Scope if scope in given]


def issue(
    connection: Connection,
    kind: Kind,
    name: str,
    scopes: Iterable[str],
    parent: str | None = None,
    *,
    until: datetime | None = None,
) -> tuple[str, str]:
    """Gives the new credential's id and its token. It ends at `until`, or sooner if its kind has a lifetime."""
    credential_id, token, now = f"k-{secrets.token_hex(8)}", f"rt_{secrets.token_hex(20)}", datetime.now(UTC)
    connection.execute(credentials.delete().where(credentials.c.expires_at < now, credentials.c.kind != Kind.KEY))
    row = {"id": credential_id, "digest": _digest(token), "kind": kind, "name": name, "scopes": implied(scopes)}
    expires_at = min(filter(None, (until, now + LIFETIMES[kind] if kind in LIFETIMES else None)), default=None)
    insert(connection, credentials, [row | {"parent": parent, "created_at": now, "expires_at": expires_at}])
    return credential_id, token


def find(connection: Connection, token: str, *kinds: Kind) -> Record | None:
    row = connection.execute(_BY_DIGEST, {"digest": _digest(token)}).first()
    return row if row and row.kind in kinds and not (row.expires_at and row.expires_at < datetime.now(UTC)) else None


def authenticate(context: Context, token: str, kind: Kind = Kind.KEY) -> Caller | None:
    with context.database.read_autocommit() as connection:
        row = find(connection, token, kind)
    if row and kind == Kind.KEY:
        context.shared(KeyUses).note(row.id)
    return Caller(row.name, frozenset(map(Scope, row.scopes))) if row else None


class KeyUses:
    """Notes when each key was last used, to within a minute, so that a busy key costs few writes."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._noted_at: dict[str, datetime] = {}

    def note(self, key_id: str) -> None:
        now = datetime.now(UTC)
        if key_id not in self._noted_at or now - self._noted_at[key_id] > USE_PRECISION:
            self._noted_at[key_id] = now
            with suppress(OutageError), self._database.write() as connection:
                upsert(connection, key_uses, [{"id": key_id, "at": now}])


def _digest(token: str) -> str:
    """A token is random and long, so it needs no slow hash."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()
