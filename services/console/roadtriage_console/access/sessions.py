"""Signing in and out of the console."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from roadtriage_console.access.accounts import Password, alter, hashed, verified
from roadtriage_console.access.keys import LOCK
from roadtriage_console.access.names import Name
from roadtriage_console.tables import accounts
from roadtriage_core.context import Context
from roadtriage_core.database import Record, lock
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.web import ContextDep, MaybeCaller, Problem, Reader, Scope, note, throttle
from roadtriage_core.web.callers import SESSION_COOKIE, SessionToken
from roadtriage_core.web.credentials import LIFETIMES, KeyUses, Kind, find, implied, issue

router = APIRouter(prefix="/api/v1/session", tags=["access"])
Secret = Annotated[str, Field(max_length=256)]
PASSWORD_TRIES, PASSWORD_WINDOW_S = 20, 300


class SignIn(BaseModel, extra="forbid"):
    """Either a name and a password, or a token."""

    name: Name | None = None
    password: Secret | None = None
    token: Secret | None = Field(None, description="An API key, or what follows `#` in a sign-in link.")


class PasswordChange(BaseModel, extra="forbid"):
    current: Secret
    new: Password


class Session(BaseModel, from_attributes=True):
    name: str
    scopes: list[Scope]


@router.get("")
def who_am_i(caller: MaybeCaller) -> Session | None:
    """Null for a caller who is not signed in."""
    return Session(name=caller.name, scopes=implied(caller.scopes)) if caller else None


@router.post("")
def sign_in(context: ContextDep, request: Request, response: Response, given: SignIn) -> Session:
    """Sets the session cookie."""
    if given.token:
        who, token = _by_token(context, given.token)
    elif given.name and given.password:
        account = _checked(context, request, given.name, given.password)
        with context.database.write() as connection:
            lock(connection, LOCK)  # The account may have changed while the password was checked.
            if connection.execute(accounts.select().where(accounts.c.name == account.name)).first() != account:
                raise Problem(409, "The account has just been changed; sign in again.")
            who, token = account, issue(connection, Kind.SESSION, account.name, account.scopes)[1]
    else:
        raise Problem(422, "Give a name and a password, or a token.", "password" if given.name else "name")
    set_cookie(context, response, token)
    return Session.model_validate(who)


@router.delete("", status_code=204)
def sign_out(context: ContextDep, response: Response, token: SessionToken) -> None:
    if token:
        with context.database.write() as connection:
            if session := find(connection, token, Kind.SESSION):
                connection.execute(credentials.delete().where(credentials.c.id == session.id))
    response.delete_cookie(SESSION_COOKIE)


@router.put("/password", status_code=204)
def change_password(
    context: ContextDep, caller: Reader, request: Request, response: Response, change: PasswordChange
) -> None:
    """Changes the caller's own password, and ends the account's other sessions."""
    _checked(context, request, caller.name, change.current, status=403, field="current")
    update = accounts.update().values(password_hash=hashed(change.new))
    with context.database.write() as connection:
        account = alter(connection, caller.name, update)
        _, token = issue(connection, Kind.SESSION, account.name, account.scopes)
        note(connection, caller, "account_changed", caller.name, "password")
    set_cookie(context, response, token)


def _checked(
    context: Context, request: Request, name: str, password: str, status: int = 401, field: str = "password"
) -> Record:
    throttle(request, "password attempts", PASSWORD_TRIES, PASSWORD_WINDOW_S)
    if account := verified(context, name, password):
        return account
    raise Problem(status, "The name or the password is wrong.", field)


def _by_token(context: Context, token: str) -> tuple[Record, str]:
    with context.database.write() as connection:
        lock(connection, LOCK)
        found = find(connection, token, Kind.KEY, Kind.LINK)
        if found is None:
            raise Problem(401, "The key or link is not valid any more; `roadtriage key` makes a new key.", "token")
        if found.kind == Kind.LINK:
            connection.execute(credentials.delete().where(credentials.c.id == found.id))
        until = found.expires_at if found.kind == Kind.KEY else None
        _, session = issue(connection, Kind.SESSION, found.name, found.scopes, parent=found.id, until=until)
    if found.kind == Kind.KEY:
        context.shared(KeyUses).note(found.id)
    return found, session


def set_cookie(context: Context, response: Response, token: str) -> None:
    age_s, https = int(LIFETIMES[Kind.SESSION].total_seconds()), str(context.settings.public_url).startswith("https")
    response.set_cookie(SESSION_COOKIE, token, age_s, secure=https, httponly=True, samesite="lax")
