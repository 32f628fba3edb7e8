"""The REST routes through which reports come in."""

from fastapi import APIRouter

from roadtriage_ingest.web import citizens, imports, reports

router = APIRouter(prefix="/api/v1/intake", tags=["intake"])
for part in (reports, citizens, imports):
    router.include_router(part.router)
