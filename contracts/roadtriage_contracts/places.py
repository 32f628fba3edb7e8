"""A place that an address can mean, as REST gives it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, Field

from roadtriage_contracts.city import CityMap

if TYPE_CHECKING:
    from roadtriage_core.geo.addresses import geocoder


class Place(BaseModel):
    label: str
    lat: float
    lon: float
    precision: str = Field(description="`house`, `interpolated`, `junction`, `block` or `street`.")
    accuracy_m: float = Field(description="About how far off it may be. For a whole street, how far that reaches.")
    district: str | None


def shown(city: CityMap, places: Iterable["geocoder.Place"]) -> list[Place]:
    found, districts = list(places), city.districts
    lat_lon = np.array([(place.lat, place.lon) for place in found]).reshape(-1, 2)
    names = districts.at(lat_lon) if districts else [None] * len(found)
    return [Place(**place._asdict(), district=name) for place, name in zip(found, names, strict=True)]


def search_places(city: CityMap, text: str) -> list[Place]:
    geocoder = city.geocoder
    return shown(city, geocoder.search(text, city.districts)) if geocoder else []
