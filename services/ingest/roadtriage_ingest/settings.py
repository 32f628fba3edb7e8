"""The settings that ingest alone reads."""

from pydantic import Field, HttpUrl

from roadtriage_core.settings import ServiceSettings


class IngestSettings(ServiceSettings):
    open311_sources: dict[str, HttpUrl] = Field({}, description="Open311 endpoints to poll, by the source's name.")
    poll_minutes: float = Field(60, gt=0, le=10_080, description="How often each of those is polled.")
    media_hosts: tuple[str, ...] = Field((), description="The only hosts that an Open311 `media_url` is fetched from.")
