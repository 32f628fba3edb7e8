"""The served pages and their files. They hold no data, so they need no credential."""

from functools import cache
from html import escape

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_console.page.document import STYLES, opening
from roadtriage_console.page.inlining import modules
from roadtriage_console.settings import ConsoleSettings
from roadtriage_contracts.city import NAME, city_facts, map_bounds, map_credit, service_area
from roadtriage_core.context import Context
from roadtriage_core.languages import DEFAULT, language_of, words
from roadtriage_core.static import STATIC
from roadtriage_core.web import ContextDep

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=STATIC)


@router.get("/")
def console(context: ContextDep) -> HTMLResponse:
    return _page(context, "Console", "console/main.js")


@router.get("/sign-in")
def sign_in(context: ContextDep) -> HTMLResponse:
    return _page(context, "Sign in", "console/sign-in.js")


@router.get("/report")
def report_form(context: ContextDep, request: Request) -> HTMLResponse:
    return _residents_page(context, request, "form")


@router.get("/report/status")
def report_status(context: ContextDep, request: Request) -> HTMLResponse:
    return _residents_page(context, request, "status")


@router.get("/report/mail")
def report_mail(context: ContextDep, request: Request) -> HTMLResponse:
    return _residents_page(context, request, "mail")


@router.get("/crew")
def crew(context: ContextDep) -> HTMLResponse:
    return _page(context, "Today's stops", "crew/main.js")


@router.get("/crew-worker.js")
async def crew_worker(request: Request) -> Response:
    """A service worker can only answer for addresses at or below its own."""
    return await static_file(request, "crew/worker.js")


@router.get("/static/{name:path}")
async def static_file(request: Request, name: str) -> Response:
    response = await _files.get_response(name, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # Kept, but checked, so that an upgrade shows at once.
    return response


def _residents_page(context: Context, request: Request, name: str) -> HTMLResponse:
    language = language_of(request)
    return _page(context, words(language)[f"{name}.title"], f"citizen/{name}.js", language)


def _page(context: Context, title: str, entry: str, language: str = DEFAULT) -> HTMLResponse:
    bounds, city = map_bounds(context), city_facts(context).get(NAME) or None
    config = {
        "base_map_url": context.settings.base_map_url,
        "service_area": service_area(context),
        "city": city,
        "words": words(language),
        "city_sign_in": bool(ConsoleSettings.of(context.settings).oidc_issuer),
        "sends_mail": bool(context.settings.mail_from),
        "streets": bounds and {"bounds": bounds, "credit": map_credit(context)},
        "timezone": context.timezone().key,
        "form_is_open": context.settings.anonymous_reports_per_hour > 0,
        "event_types": [kind.DESCRIPTOR.full_name for kind in PUBLIC_EVENTS],
    }
    return HTMLResponse(
        opening(escape(f"{title} · {city or 'roadtriage'}"), _head(entry), config, words(language)["locale"])
    )


@cache
def _head(entry: str) -> str:
    """Naming every module here saves a round trip for each level of imports."""
    styles = (*STYLES, "styles/forms.css", "styles/console.css")
    return "\n".join(
        [
            '<link rel="icon" href="/static/icon.svg">',
            *(f'<link rel="stylesheet" href="/static/{name}">' for name in styles),
            *(f'<link rel="modulepreload" href="/static/{name}">' for name in modules(entry)),
            f'<script type="module" src="/static/{entry}"></script>',
        ]
    )
