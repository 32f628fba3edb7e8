"""Open311 GeoReport v2: the services, and the calls that send something."""

from fastapi import APIRouter

from roadtriage_ingest.open311 import catalogue, comments, receiving

# Its contract is the GeoReport specification, so it stays out of the OpenAPI document.
router = APIRouter(prefix="/open311/v2", include_in_schema=False)
for part in (catalogue, comments, receiving):
    router.include_router(part.router)
