"""The dependencies that give a route its context and its caller."""

from collections.abc import Awaitable, Callable
from typing import Annotated, get_args, get_type_hints

from fastapi import Depends, Request, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from roadtriage_core.context import Context
from roadtriage_core.web.credentials import Caller, Kind, Scope, authenticate
from roadtriage_core.web.problems import Problem

SESSION_COOKIE = "roadtriage_session"
CHALLENGE = {"WWW-Authenticate": "Bearer"}
_BEARER = HTTPBearer(scheme_name="key", auto_error=False)
_COOKIE = APIKeyCookie(name=SESSION_COOKIE, scheme_name="session", auto_error=False)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


ContextDep = Annotated[Context, Depends(_context)]
Key = Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
SessionToken = Annotated[str | None, Depends(_COOKIE)]


def _caller(request: Request, context: ContextDep, key: Key, session: SessionToken) -> Caller | None:
    if not hasattr(request.state, "caller"):  # `admit` has asked already for an upload.
        request.state.caller = _identify(context, key, session)
    caller: Caller | None = request.state.caller
    return caller


def _identify(context: Context, key: Key, session: SessionToken) -> Caller | None:
    """A wrong key is refused even where none is needed, so that its owner finds out."""
    if key is None:
        return authenticate(context, session, Kind.SESSION) if session else None
    if caller := authenticate(context, key.credentials):
        return caller
    raise Problem(401, "The API key is unknown, expired or revoked.", headers=CHALLENGE)


def key_from_query(request: Request, context: ContextDep, api_key: str | None = None) -> None:
    """For the routes of clients that cannot send a header."""
    if api_key:
        request.state.caller = _identify(
            context, HTTPAuthorizationCredentials(scheme="Bearer", credentials=api_key), None
        )


MaybeCaller = Annotated[Caller | None, Depends(_caller)]


def _needing(scope: Scope, *others: Scope) -> Callable[[Caller | None], Awaitable[Caller]]:
    async def check(caller: MaybeCaller) -> Caller:
        if caller is None:
            raise Problem(401, "Sign in, or send an API key as `Authorization: Bearer KEY`.", headers=CHALLENGE)
        if caller.scopes.isdisjoint((scope, *others)):
            raise Problem(403, f"This needs the scope `{scope}`, which {caller.name} does not have.")
        return caller

    return check


Submitter = Annotated[Caller, Security(_needing(Scope.SUBMIT), scopes=[Scope.SUBMIT])]
Reader = Annotated[Caller, Security(_needing(Scope.READ), scopes=[Scope.READ])]
Operator = Annotated[Caller, Security(_needing(Scope.OPERATE), scopes=[Scope.OPERATE])]
Admin = Annotated[Caller, Security(_needing(Scope.ADMIN), scopes=[Scope.ADMIN])]
OriginalsReader = Annotated[Caller, Security(_needing(Scope.ORIGINALS), scopes=[Scope.ORIGINALS])]
CrewMember = Annotated[Caller, Security(_needing(Scope.CREW, Scope.OPERATE), scopes=[Scope.CREW])]


async def admit(request: Request, endpoint: Callable[..., object]) -> None:
    """Makes the endpoint's own check early. FastAPI would first take in the whole upload, whoever sent it."""
    hints = get_type_hints(endpoint, include_extras=True).values()
    for needed in (Submitter, Reader, Operator, Admin, CrewMember):
        if needed in hints:
            given = request, await _context(request), await _BEARER(request), await _COOKIE(request)
            await get_args(needed)[1].dependency(await run_in_threadpool(_caller, *given))
