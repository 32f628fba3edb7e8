"""Refuses a change after which nobody could administer the server."""

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_console.settings import ConsoleSettings
from roadtriage_console.tables import accounts
from roadtriage_core.context import Context
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.web import Problem, Scope
from roadtriage_core.web.credentials import Kind

_LASTING_KEYS = sql.select(credentials).where(credentials.c.kind == Kind.KEY, credentials.c.expires_at.is_(None))


def require_an_administrator(context: Context, connection: Connection, field: str, key_holder: str | None) -> None:
    """Call it after the change. With `key_holder`, only that caller's keys count: any other may have been lost."""
    settings = ConsoleSettings.of(context.settings)
    keys = _LASTING_KEYS.where(credentials.c.name == key_holder) if key_holder else _LASTING_KEYS
    ways_in = [
        *(row.scopes for query in (sql.select(accounts), keys) for row in connection.execute(query)),
        *(settings.oidc_groups.values() if settings.oidc_issuer else ()),
    ]
    if not any(Scope.ADMIN in scopes for scopes in ways_in):
        raise Problem(409, "This is the last administrator. Make somebody else an administrator first.", field)
