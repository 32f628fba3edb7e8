"""Turns a typed address into a position. What is ambiguous or doubtful gives candidates instead."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from roadtriage_core.geo.addresses import spots
from roadtriage_core.geo.addresses.names import OTHER_KIND, NameIndex
from roadtriage_core.geo.addresses.parsing import Query, readings
from roadtriage_core.geo.addresses.spots import Precision, Spot
from roadtriage_core.geo.addresses.words import DIRECTIONS, words_of
from roadtriage_core.geo.districts import Districts
from roadtriage_core.geo.network import Network

SAME_PLACE_M = 120.0  # Two carriageways, or a street that crosses another with a jog.
MAX_ACCURACY_M = 150.0
MAX_CANDIDATES = 8
MIN_TOWN_CHARS = 4  # Shorter words are states and countries.
_IN_ANY_TOWN = {"city", "town", "county", "united", "states", *DIRECTIONS}


class Place(NamedTuple):
    label: str
    lat: float
    lon: float
    precision: Precision
    accuracy_m: float


class Answer(NamedTuple):
    place: Place | None
    candidates: list[Place]
    """Only without a place."""


class Geocoder:
    def __init__(self, network: Network) -> None:
        self._network, self._names = network, NameIndex(network.names)

    def locate(self, text: str, districts: Districts | None = None, city_name: str | None = None) -> Answer:
        """With `city_name`, an address that ends in another town's name is not placed."""
        queries, doubtful = list(readings(text)), list[Spot]()
        for inexact in (False, True):
            for query in queries:
                sure, others = self._find(query, inexact=inexact)
                places = _in_town(self._places(sure), query.town, districts)
                if len(places) == 1 and places[0].accuracy_m <= MAX_ACCURACY_M:
                    return (
                        Answer(None, places)
                        if _is_elsewhere(query.town, districts, city_name)
                        else Answer(places[0], [])
                    )
                if places:
                    return Answer(None, places[:MAX_CANDIDATES])
                doubtful += others
        return Answer(None, self._places(doubtful)[:MAX_CANDIDATES])

    def search(self, text: str, districts: Districts | None = None) -> list[Place]:
        """For a search box, where the last word may be unfinished."""
        query = next(readings(text), None)
        if query and len(query.streets) == 1 and not query.town:
            whole = self._names.matches(query.streets[0], inexact=False)
            begun = [
                *dict.fromkeys([*sorted(whole, key=whole.__getitem__), *self._names.beginning_with(query.streets[0])])
            ]
            if begun and not (whole and query.number):
                fitting = self._fitting(query, [dict.fromkeys(begun[:MAX_CANDIDATES], 0)])
                return self._places([spot for _, spot in fitting] or [*self._streets(begun)])[:MAX_CANDIDATES]
        place, candidates = self.locate(text, districts)
        return [place] if place else candidates

    def _find(self, query: Query, *, inexact: bool) -> tuple[list[Spot], list[Spot]]:
        """The spots that fit best, and those that are only worth offering.

        A name that the city has is taken at its word. It never turns into a similar one, where the rest would fit.
        """
        exact = [self._names.matches(words, inexact=False) for words in query.streets]
        trusted = exact
        if inexact:
            trusted = [
                own or self._names.matches(it, inexact=True) for own, it in zip(exact, query.streets, strict=True)
            ]
        if not all(trusted):
            return [], [*self._streets(street for costs in exact for street in costs)] if inexact else []
        fitting = sorted(self._fitting(query, trusted), key=lambda it: it[0])
        # Without a second street to vouch for it, Elm Ave may be another town's.
        if fitting and (len(trusted) > 1 or fitting[0][0] < OTHER_KIND):
            return [spot for cost, spot in fitting if cost == fitting[0][0]], []
        if not inexact:
            return [], []
        similar = [self._names.matches(words, inexact=True) for words in query.streets]
        offered = [spot for _, spot in sorted(self._fitting(query, similar), key=lambda it: it[0])]
        return [], [*offered, *self._streets(it for costs in trusted for it in sorted(costs, key=costs.__getitem__))]

    def _fitting(self, query: Query, costs: list[dict[int, int]]) -> list[tuple[int, Spot]]:
        network, own = self._network, costs[0]
        if query.number is not None:
            return [(own[street], spot) for street in own for spot in spots.house(network, street, query.number)]
        if len(costs) == 1:
            return [(own[street], spots.whole_street(network, street)) for street in own]
        met = [
            [
                (one, own[one] + others[two], spot)
                for (one, two), each in sorted(spots.junctions(network, own, others).items())
                for spot in each
            ]
            for others in costs[1:]
        ]
        if len(met) == 1:
            return [(cost, spot) for _, cost, spot in met[0]]
        ends = ((first, second) for first in met[0] for second in met[1] if first[0] == second[0])
        return [(a[1] + b[1], _block(network.names[a[0]], a[2], b[2])) for a, b in ends]

    def _streets(self, streets: Iterable[int]) -> Iterator[Spot]:
        return (spots.whole_street(self._network, street) for street in [*streets][:MAX_CANDIDATES])

    def _places(self, found: list[Spot]) -> list[Place]:
        """Spots that lie together are one place, at the most central of them. Two streets are always two."""
        groups: list[list[Spot]] = []
        for spot in found:
            home = next((group for group in groups if all(_same_place(spot, other) for other in group)), None)
            if home is None:
                groups.append(home := [])
            home.append(spot)
            if len(groups) > MAX_CANDIDATES:
                break
        places = []
        for group in groups:
            points_m = np.array([spot.xy_m for spot in group])
            reach_m = np.linalg.norm(points_m[:, None] - points_m, axis=-1).max(axis=1)
            central = group[reach_m.argmin()]
            (lat, lon), accuracy_m = self._network.to_lat_lon(central.xy_m[None])[0].tolist(), central.accuracy_m
            places.append(Place(central.label, lat, lon, central.precision, round(max(accuracy_m, reach_m.min()))))
        return places


def _same_place(one: Spot, other: Spot) -> bool:
    if Precision.STREET in (one.precision, other.precision):
        return one.label == other.label
    return bool(np.linalg.norm(one.xy_m - other.xy_m) <= SAME_PLACE_M)


def _block(street: str, one: Spot, other: Spot) -> Spot:
    label = f"{street} between {' and '.join(spot.label.removeprefix(f'{street} & ') for spot in (one, other))}"
    half_m = float(np.linalg.norm(one.xy_m - other.xy_m)) / 2
    return Spot(label, (one.xy_m + other.xy_m) / 2, Precision.BLOCK, max(half_m, spots.MIN_ACCURACY_M))


def _in_town(places: list[Place], town: list[str], districts: Districts | None) -> list[Place]:
    """Where several villages have a street of one name, a district's name at the end chooses among them."""
    if len(places) < 2 or districts is None:
        return places
    names = districts.at(np.array([(place.lat, place.lon) for place in places]))
    return [place for place, name in zip(places, names, strict=True) if _names_it(town, name or "")] or places


def _is_elsewhere(town: list[str], districts: Districts | None, city_name: str | None) -> bool:
    ours = [city_name or "", *(districts.names if districts else ())]
    return bool(city_name and _telling(town) and not any(_names_it(town, name) for name in ours))


def _names_it(town: list[str], name: str) -> bool:
    return any(OSA.distance(typed, word) <= 1 for typed in _telling(town) for word in _telling(words_of(name)))


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if len(word) >= MIN_TOWN_CHARS and word.isalpha() and word not in _IN_ANY_TOWN]
