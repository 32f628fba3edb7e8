"""The served pages and their files. They hold no data, so they need no credential."""

from functools import cache

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_console.page.document import STATIC, STYLES, opening
from roadtriage_console.page.inlining import modules
from roadtriage_contracts.city import NAME, city_facts, map_bounds, map_credit, service_area
from roadtriage_core.context import Context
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
def report_form(context: ContextDep) -> HTMLResponse:
    return _page(context, "Report road damage", "citizen/form.js")


@router.get("/report/status")
def report_status(context: ContextDep) -> HTMLResponse:
    return _page(context, "Your report", "citizen/status.js")


@router.get("/static/{name:path}")
async def static_file(request: Request, name: str) -> Response:
    response = await _files.get_response(name, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # Kept, but checked, so that an upgrade shows at once.
    return response


def _page(context: Context, title: str, entry: str) -> HTMLResponse:
    bounds = map_bounds(context)
    config = {
        "base_map_url": context.settings.base_map_url,
        "service_area": service_area(context),
        "city": city_facts(context).get(NAME) or None,
        "streets": bounds and {"bounds": bounds, "credit": map_credit(context)},
        "timezone": context.timezone().key,
        "form_is_open": context.settings.anonymous_reports_per_hour > 0,
        "event_types": [kind.DESCRIPTOR.full_name for kind in PUBLIC_EVENTS],
    }
    return HTMLResponse(opening(f"{title} · roadtriage", _head(entry), config))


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
