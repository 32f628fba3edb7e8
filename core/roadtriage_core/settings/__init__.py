"""The settings that several services share, read from ROADTRIAGE_* environment variables."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from roadtriage_core.damage import Damage
from roadtriage_core.inference import shipped_repository
from roadtriage_core.inference.vision import DEFAULT_MIN_CONFIDENCE
from roadtriage_core.settings.scale import ScaleSettings
from roadtriage_core.settings.server import ServerSettings

PREFIX = "ROADTRIAGE_"
DEFAULT_WEIGHTS = {
    Damage.POTHOLE: 0.6,
    Damage.ALLIGATOR_CRACK: 0.3,
    Damage.CONCRETE_CRACK: 0.3,
    Damage.LONGITUDINAL_CRACK: 0.1,
    Damage.TRANSVERSE_CRACK: 0.1,
}
Lat = Annotated[float, Field(ge=-90, le=90)]
Lon = Annotated[float, Field(ge=-180, le=180)]
Weight = Annotated[float, Field(ge=0, le=1000)]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ServiceSettings(BaseModel):
    """The settings that one service alone reads. The command line joins them all with the shared ones."""

    @classmethod
    def of(cls, settings: object) -> Self:
        assert isinstance(settings, cls)
        return settings


class Settings(BaseSettings, ServerSettings, ScaleSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True, extra="forbid")

    data_dir: Path = Field(Path("roadtriage-data"), description="Holds the embedded database and photos.")
    models_dir: Path = Field(default_factory=shipped_repository, description="The embedded runtime's model repository.")
    precision: Literal["f32", "bf16"] | None = Field(None, description="By default the processor's fastest.")
    workers: int = Field(default_factory=lambda: min(_cores(), 8), ge=1, le=256, description="Photos handled at once.")

    timezone: ZoneInfo = Field(ZoneInfo("UTC"), description="The zone of times that name none, as `America/Chicago`.")
    service_area: Annotated[tuple[Lon, Lat, Lon, Lat] | None, NoDecode] = Field(
        None, description="`west,south,east,north` in degrees. A position outside it is flagged."
    )
    min_confidence: float = Field(DEFAULT_MIN_CONFIDENCE, ge=0, le=1, description="Weaker detections are dropped.")
    weights: dict[Damage, Weight] = Field(DEFAULT_WEIGHTS, description='Priority by class, as `{"pothole": 0.8}`.')
    base_map_url: str | None = Field(None, description="A MapLibre style's URL. Without one, no map server is called.")

    @field_validator("service_area", mode="before")
    @classmethod
    def _split_area(cls, value: Any) -> Any:
        return value.strip("[]() ").split(",") if isinstance(value, str) else value

    @field_validator("service_area")
    @classmethod
    def _south_first(cls, area: tuple[float, float, float, float] | None) -> Any:
        if area and area[1] >= area[3]:
            raise ValueError("the order is west,south,east,north")
        return area

    @field_validator("weights")
    @classmethod
    def _fill_weights(cls, weights: dict[Damage, float]) -> dict[Damage, float]:
        return DEFAULT_WEIGHTS | weights
