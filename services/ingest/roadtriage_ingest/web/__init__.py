"""The REST routes through which reports come in."""

from typing import Any

from fastapi import APIRouter, Request

from roadtriage_ingest.web import citizens, imports, reports

router = APIRouter(prefix="/api/v1/intake", tags=["intake"])
for part in (reports, citizens, imports):
    router.include_router(part.router)


@router.get("/openapi.json", include_in_schema=False)
def describe_routes(request: Request) -> Any:
    """Where ingest runs apart from the console, only the paths under its prefixes reach it."""
    return request.app.openapi()
