"""What all GeoReport calls share: the two formats, parameters, keys and errors."""

import json
import logging
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any
from xml.etree import ElementTree

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import UploadFile

from roadtriage_core.context import Context
from roadtriage_core.text import storable
from roadtriage_core.times import TimeError, parse_time
from roadtriage_core.web import Caller, ContextDep, Problem, Scope, authenticate, refusal
from roadtriage_core.web.problems import as_problem

MAX_SPAN = timedelta(days=90)
MAX_PAGE = 1_000_000
MAX_PAGE_SIZE = 1000

_ITEM = {
    "attributes": "attribute",
    "endpoints": "endpoint",
    "errors": "error",
    "formats": "format",
    "service_request_updates": "request_update",
    "service_requests": "request",
    "services": "service",
    "values": "value",
}

log = logging.getLogger(__name__)


class Route(APIRoute):
    """Answers errors in GeoReport's shape."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                return await handle(request)
            except Exception as error:
                problem = as_problem(error)
                if problem.status_code >= 500:
                    log.error("An Open311 call failed", exc_info=error)
                status = problem.status_code if problem.status_code in (403, 404, 500, 503) else 400
                errors = [{"code": status, "description": problem.detail}]
                return render(request.path_params["suffix"], "errors", errors, status)
            finally:
                await request.close()

        return answer


@dataclass(frozen=True)
class Call:
    context: Context
    suffix: str
    base_url: str
    given: list[tuple[str, str]]
    """The parameters of the form and the query. An empty one counts as absent."""
    uploads: list[UploadFile]

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.given if key == name]

    def get(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def require(self, name: str) -> str:
        if value := self.get(name):
            return value
        raise refusal(name, "This parameter is required.")

    def listed(self, name: str) -> list[str]:
        return [item.strip() for value in self.all(name) for item in value.split(",") if item.strip()]

    def full_name(self) -> str | None:
        return " ".join(filter(None, (self.get("first_name"), self.get("last_name")))) or None

    def caller(self, *scopes: Scope) -> Caller:
        """One who has any of the scopes."""
        caller = authenticate(self.context, self.get("api_key") or "")
        if caller is None:
            raise refusal("api_key", "The key is missing, unknown or revoked.", 403)
        if caller.scopes.isdisjoint(scopes):
            raise refusal("api_key", f"The key does not have the scope `{scopes[0]}`.", 403)
        return caller

    def span(self, default: timedelta) -> tuple[datetime, datetime]:
        """The end is exclusive, and takes in the whole of its second, since times are written without fractions."""
        start, end = self._time("start_date"), self._time("end_date")
        end = end or (start + MAX_SPAN if start else datetime.now(UTC))
        start = start or end - default
        if not timedelta(0) <= end - start <= MAX_SPAN:
            raise refusal("end_date", f"It must be between start_date and {MAX_SPAN.days} days after it.")
        return start, end.replace(microsecond=0) + timedelta(seconds=1)

    def page(self) -> tuple[int, int]:
        """The offset and the size."""
        size = min(self._count("page_size") or MAX_PAGE_SIZE, MAX_PAGE_SIZE)
        return ((self._count("page") or 1) - 1) * size, size

    def answer(self, root: str, content: Any) -> Response:
        return render(self.suffix, root, content)

    def _time(self, name: str) -> datetime | None:
        text = self.get(name)
        if text and "T" in text:  # An offset's plus sign arrives as a space unless it was escaped.
            text = text.replace(" ", "+")
        try:
            return parse_time(text, self.context.timezone()) if text else None
        except TimeError as error:
            raise refusal(name, f"The value {error}.") from None

    def _count(self, name: str) -> int | None:
        text = self.get(name)
        if text and not (text.isdecimal() and len(text) < 8 and 1 <= int(text) <= MAX_PAGE):
            raise refusal(name, f"It must be a whole number from 1 to {MAX_PAGE:,}.")
        return int(text) if text else None


async def _call(context: ContextDep, request: Request, suffix: str) -> Call:
    if suffix not in ("xml", "json"):
        raise Problem(404, "The address must end in .xml or .json.")
    form = (await request.form()).multi_items() if request.method == "POST" else []
    bearer = ("api_key", request.headers.get("authorization", "").partition("Bearer ")[2])
    texts = [(name, value) for name, value in (*form, *request.query_params.multi_items(), bearer)]
    given = [(name, storable(value.strip())) for name, value in texts if isinstance(value, str) and value.strip()]
    uploads = [value for _, value in form if isinstance(value, UploadFile) and value.size]
    return Call(context, suffix, (context.settings.public_url or str(request.base_url)).rstrip("/"), given, uploads)


CallDep = Annotated[Call, Depends(_call)]


def iso(time: datetime) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def render(suffix: str, root: str, content: Any, status: int = 200) -> Response:
    if suffix == "json":
        return Response(json.dumps(content), status, media_type="application/json; charset=utf-8")
    xml = ElementTree.tostring(_element(root, content), "utf-8", xml_declaration=True)
    return Response(xml, status, media_type="text/xml; charset=utf-8")


def _element(tag: str, content: Any) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    match content:
        case Mapping():
            element.extend([_element(name, value) for name, value in content.items()])
        case list():
            element.extend([_element(_ITEM[tag], item) for item in content])
        case bool():
            element.text = str(content).lower()
        case float():  # FixMyStreet reads a bare 0 as missing.
            element.text = f"{content:.6f}"
        case str() | int():
            element.text = storable(str(content))
    return element
