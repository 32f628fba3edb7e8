"""Open311 GeoReport v2: the calls that read requests and their updates."""

from fastapi import APIRouter

from roadtriage_notify.open311 import requests, updates

# Its contract is the GeoReport specification, so it stays out of the OpenAPI document.
router = APIRouter(prefix="/open311/v2", include_in_schema=False)
for part in (requests, updates):
    router.include_router(part.router)
