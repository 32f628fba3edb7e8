"""The settings that dedupe alone reads."""

from pydantic import Field

from roadtriage_core.settings import ServiceSettings


class DedupeSettings(ServiceSettings):
    match_radius_m: float = Field(50, gt=0, le=300, description="How far apart two photos of one place may be taken.")
