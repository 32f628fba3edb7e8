"""What a person says about damage."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from roadtriage_core.damage import Asset, Damage
from roadtriage_core.geo.position import position_problem
from roadtriage_core.text import Line, Paragraphs
from roadtriage_core.times import YEARS
from roadtriage_core.web import refusal

MAX_PHOTO_BYTES = 25_000_000
MAX_BODY_BYTES = MAX_PHOTO_BYTES + 200_000
PERSONAL = ("description", "address", "name", "email", "phone")

Lat = Annotated[float, Field(ge=-90, le=90, allow_inf_nan=False)]
Lon = Annotated[float, Field(ge=-180, le=180, allow_inf_nan=False)]


class ReportForm(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    idempotency_key: Line | None = Field(None, description="Sending the same key again gives the same report.")
    lat: Lat | None = Field(None, description="By default that in the photo's tags.")
    lon: Lon | None = None
    accuracy_m: float | None = Field(None, ge=0, allow_inf_nan=False)
    taken_at: datetime | None = Field(None, description="Without an offset, it is in the server's time zone setting.")
    asset: Asset = Asset.ROAD
    damage_class: Damage | None = Field(None, description="By default `pothole`, or `concrete_crack` on a bridge.")
    description: Paragraphs | None = None
    address: Line | None = None
    name: Line | None = None
    email: Line | None = None
    phone: Line | None = None

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if not isinstance(value, str) or value.strip()}

    @field_validator("taken_at")
    @classmethod
    def _real_year(cls, time: datetime | None) -> datetime | None:
        if time and time.year not in YEARS:
            raise ValueError(f"The year must be between {YEARS[0]} and {YEARS[-1]}")
        return time


def check(form: ReportForm, photo: bytes | None) -> None:
    """Refuses what its sender can still put right."""
    if (form.lat is None) != (form.lon is None):
        raise refusal("lat" if form.lat is None else "lon", "Give both lat and lon, or neither.")
    if form.lat is None or form.lon is None:
        if photo is None and not form.address:
            raise refusal("lat", "A report needs a position, an address or a photo.")
    elif problem := position_problem(form.lat, form.lon, None):
        raise refusal("lat", problem)
    if form.damage_class and form.damage_class not in form.asset.classes:
        raise refusal("damage_class", f"A {form.asset} has the classes {', '.join(form.asset.classes)}.")
    if photo and len(photo) > MAX_PHOTO_BYTES:
        raise refusal("photo", f"The file is larger than the limit of {MAX_PHOTO_BYTES // 10**6} MB.", 413)
