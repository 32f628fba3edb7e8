"""Decides where a report is: by its coordinates, or else by its address."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from roadtriage_contracts.city import NAME, CityMap, city_facts, city_map, service_area
from roadtriage_core.context import Context
from roadtriage_core.geo.position import Area, position_problem
from roadtriage_ingest.drafts import Columns
from roadtriage_ingest.metadata import Metadata
from roadtriage_ingest.submission import Submission

if TYPE_CHECKING:
    from roadtriage_core.geo.addresses.geocoder import Answer

MAX_ACCURACY_M = 200
CANDIDATES_NAMED = 3


class Locator:
    """It keeps the city's area and map as they were when it first needed them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.find = lru_cache(4096)(self._find)

    def by_coordinates(self, found: Submission | Metadata) -> Columns:
        lat, lon, problem = found.lat, found.lon, found.position_problem
        if lat is None or lon is None or (unusable := position_problem(lat, lon, None)):
            missing = "No position was given, and there is none in a photo's tags."
            return _nowhere(problem or (missing if lat is None or lon is None else unusable))
        problem = problem or position_problem(lat, lon, self._area)
        if not problem and (found.accuracy_m or 0) > MAX_ACCURACY_M:
            problem = f"The position is accurate only to {found.accuracy_m:,.0f} m; a crew needs {MAX_ACCURACY_M} m."
        return {"lat": lat, "lon": lon, "accuracy_m": found.accuracy_m, "position_problem": problem, "geocoded": None}

    def or_by_address(self, position: Columns, address: str | None) -> Columns:
        """Coordinates outside the service area are believed, since the next town has the same street names."""
        if not address or not position["position_problem"]:
            return position
        if position["lat"] is not None and position_problem(position["lat"], position["lon"], self._area):
            return position
        answer = self.find(address)
        if answer and (place := answer.place):
            found = {"lat": place.lat, "lon": place.lon, "accuracy_m": place.accuracy_m, "geocoded": place.precision}
            return found | {"position_problem": position_problem(place.lat, place.lon, self._area)}
        if answer is None:
            return position
        named = "; ".join(dict.fromkeys(place.label for place in answer.candidates[:CANDIDATES_NAMED]))
        unsure = f"The address does not name one spot. It could mean: {named}."
        return position | {"position_problem": unsure if named else "The address is not on the city's streets."}

    @cached_property
    def city(self) -> CityMap:
        return city_map(self._context)

    def _find(self, address: str) -> "Answer | None":
        """None while there are no streets."""
        geocoder = self.city.geocoder if self.city.keys else None
        return geocoder.locate(address, self.city.districts, self._city_name) if geocoder else None

    @cached_property
    def _area(self) -> Area | None:
        return service_area(self._context)

    @cached_property
    def _city_name(self) -> str | None:
        return city_facts(self._context).get(NAME)


def _nowhere(problem: str | None) -> Columns:
    return {"lat": None, "lon": None, "accuracy_m": None, "position_problem": problem, "geocoded": None}
