"""Named accounts with passwords."""

import threading
import unicodedata
from datetime import UTC, datetime
from typing import Annotated

import sqlalchemy as sql
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from roadtriage_console.access.keys import KEYS, LOCK, Scopes
from roadtriage_console.access.lockout import require_an_administrator
from roadtriage_console.access.names import Name
from roadtriage_console.tables import accounts
from roadtriage_core.context import Context
from roadtriage_core.database import Record, insert, lock
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.web import Admin, ContextDep, Problem, Scope, note
from roadtriage_core.web.credentials import implied

router = APIRouter(prefix="/api/v1/accounts", tags=["access"])
Password = Annotated[str, Field(min_length=12, max_length=256)]

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # As OWASP recommends for Argon2id.
_one_hash = threading.Lock()  # Bounds the memory that a burst of sign-ins takes.


class AccountRequest(BaseModel, extra="forbid"):
    name: Name
    password: Password
    scopes: Scopes = [Scope.OPERATE]


class AccountChange(BaseModel, extra="forbid"):
    password: Password | None = None
    scopes: Scopes | None = None


class Account(BaseModel, from_attributes=True):
    name: str
    scopes: list[Scope]
    created_at: datetime


@router.get("")
def list_accounts(context: ContextDep, _: Admin) -> list[Account]:
    with context.database.read() as connection:
        return [Account.model_validate(row) for row in connection.execute(accounts.select().order_by(accounts.c.name))]


@router.post("", status_code=201)
def create_account(context: ContextDep, caller: Admin, wanted: AccountRequest) -> Account:
    account = Account(name=wanted.name, scopes=implied(wanted.scopes), created_at=datetime.now(UTC))
    row = account.model_dump() | {"password_hash": hashed(wanted.password)}
    with context.database.write() as connection:
        lock(connection, LOCK)
        if _account(connection, wanted.name) or connection.scalar(KEYS.where(credentials.c.name == wanted.name)):
            raise Problem(409, f"An account or a key is already called {wanted.name}.", "name")
        insert(connection, accounts, [row])
        note(connection, caller, "account_created", wanted.name, ", ".join(account.scopes))
    return account


@router.patch("/{name}")
def change_account(context: ContextDep, caller: Admin, name: Name, change: AccountChange) -> Account:
    """Signs the account out everywhere."""
    values: dict[str, object] = {"password_hash": hashed(change.password)} if change.password else {}
    values |= {"scopes": implied(change.scopes)} if change.scopes else {}
    if not values:
        raise Problem(422, "Give a password, scopes or both.", "password")
    with context.database.write() as connection:
        was_admin = _is_admin(connection, name)
        row = alter(connection, name, accounts.update().values(values))
        if was_admin:
            require_an_administrator(context, connection, "scopes", caller.name)
        changed = [*(["password"] if change.password else []), *implied(change.scopes or ())]
        note(connection, caller, "account_changed", name, ", ".join(changed))
    return Account.model_validate(row)


@router.delete("/{name}", status_code=204)
def remove_account(context: ContextDep, caller: Admin, name: Name) -> None:
    with context.database.write() as connection:
        if Scope.ADMIN in alter(connection, name, accounts.delete()).scopes:
            require_an_administrator(context, connection, "name", caller.name)
        note(connection, caller, "account_removed", name)


def alter(connection: Connection, name: str, statement: sql.Update | sql.Delete) -> Record:
    """Changes or removes an account, and ends its sessions."""
    lock(connection, LOCK)
    row = connection.execute(statement.where(accounts.c.name == name).returning(accounts)).first()
    if row is None:
        raise Problem(404, f"There is no account called {name}.", "name")
    connection.execute(credentials.delete().where(credentials.c.name == name))
    return row


def hashed(password: str) -> str:
    with _one_hash:
        return _HASHER.hash(unicodedata.normalize("NFKC", password))


def verified(context: Context, name: str, password: str) -> Record | None:
    with context.database.read() as connection:
        account = _account(connection, name)
    if account is None:
        hashed(password)  # Takes as long as a real check, so that the time does not tell which names exist.
        return None
    try:
        with _one_hash:
            _HASHER.verify(account.password_hash, unicodedata.normalize("NFKC", password))
    except VerifyMismatchError:
        return None
    return account


def _account(connection: Connection, name: str) -> Record | None:
    return connection.execute(accounts.select().where(accounts.c.name == name)).first()


def _is_admin(connection: Connection, name: str) -> bool:
    lock(connection, LOCK)
    return bool((account := _account(connection, name)) and Scope.ADMIN in account.scopes)
