"""Open311 GeoReport v2, with FixMyStreet's extension for updates."""

from fastapi import APIRouter

from roadtriage_ingest.open311 import catalogue, receiving, requests, updates

# Its contract is the GeoReport specification, so it stays out of the OpenAPI document.
router = APIRouter(prefix="/open311/v2", include_in_schema=False)
for part in (catalogue, receiving, requests, updates):
    router.include_router(part.router)
