"""Signing in through the city's OpenID Connect provider, whose groups give the scopes."""

import base64
import json
import logging
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from roadtriage_console.access.sessions import set_cookie
from roadtriage_console.settings import ConsoleSettings
from roadtriage_core.context import Context
from roadtriage_core.text import storable
from roadtriage_core.web import Caller, ContextDep, Problem, note
from roadtriage_core.web.credentials import Kind, implied, issue, plain_name

router = APIRouter(prefix="/sign-in/city", include_in_schema=False)
FLOW_COOKIE, FLOW_S = "roadtriage_sign_in", 600
SESSION = timedelta(hours=12)  # So that leaving a group takes effect by the next working day.
NAME_CLAIMS = ("email", "preferred_username", "upn", "sub")

log = logging.getLogger(__name__)


def _client(context: Context) -> Any:
    from authlib.integrations.starlette_client import OAuth

    settings = ConsoleSettings.of(context.settings)
    if not settings.oidc_issuer:
        raise Problem(404, "This server has no OpenID Connect provider.")
    return OAuth().register(
        "city",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret and settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": settings.oidc_scope, "code_challenge_method": "S256"},
    )


@router.get("")
async def go_to_provider(context: ContextDep, request: Request) -> Response:
    """The state, the nonce and the verifier wait in a cookie of this browser's, so any replica can finish."""
    client, origin = context.shared(_client), (context.settings.public_url or str(request.base_url)).rstrip("/")
    request.scope["session"] = {}
    try:
        response: Response = await client.authorize_redirect(request, f"{origin}{router.prefix}/callback")
    except Exception as error:  # The library passes on whatever its HTTP client raises.
        return _failed("unreachable", error)
    flow = base64.urlsafe_b64encode(json.dumps(request.session).encode()).decode()
    response.set_cookie(FLOW_COOKIE, flow, FLOW_S, path=router.prefix, secure=origin.startswith("https"), httponly=True)
    return response


@router.get("/callback")
async def come_back(context: ContextDep, request: Request) -> Response:
    client, settings = context.shared(_client), ConsoleSettings.of(context.settings)
    try:
        request.scope["session"] = json.loads(base64.urlsafe_b64decode(request.cookies[FLOW_COOKIE]))
        token = await client.authorize_access_token(request)
        claims = dict(token["userinfo"])
        if settings.oidc_groups_claim not in claims and "userinfo_endpoint" in client.server_metadata:
            more = await client.userinfo(token=token)
            claims = (dict(more) if more["sub"] == claims["sub"] else {}) | claims
    except Exception as error:
        return _failed("refused", error)
    listed = claims.get(settings.oidc_groups_claim) or []
    groups = [listed] if isinstance(listed, str) else listed
    scopes = implied(scope for group, own in settings.oidc_groups.items() if group in groups for scope in own)
    name = plain_name(storable(str(next(filter(None, map(claims.get, NAME_CLAIMS))))))
    if not scopes:
        return _failed("no-group", f"{name} has the groups {groups}")
    response = RedirectResponse("/", 303)
    set_cookie(context, response, await run_in_threadpool(_session, context, Caller(name, frozenset(scopes))))
    response.delete_cookie(FLOW_COOKIE, router.prefix)
    return response


def _session(context: Context, who: Caller) -> str:
    with context.database.write() as connection:
        _, token = issue(connection, Kind.SESSION, who.name, who.scopes, until=datetime.now(UTC) + SESSION)
        note(connection, who, "signed_in", "", ", ".join(implied(who.scopes)))
    return token


def _failed(cause: str, detail: object) -> Response:
    log.warning("A sign-in through OpenID Connect failed (%s): %r", cause, detail)
    return RedirectResponse(f"/sign-in?{urlencode({'failed': cause})}", 303)
