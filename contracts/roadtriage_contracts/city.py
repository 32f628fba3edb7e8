"""What any service may know of the city: its name, its area and its map."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.layers import Arrays, LayerKind, open_districts, open_network, unpack
from roadtriage_contracts.views.streets import layers
from roadtriage_core.arrays import Floats, Ints
from roadtriage_core.context import Context
from roadtriage_core.database.shared_tables import city
from roadtriage_core.errors import LostFileError
from roadtriage_core.geo import METRES_PER_DEGREE
from roadtriage_core.geo.position import Area

if TYPE_CHECKING:
    from roadtriage_core.geo.addresses.geocoder import Geocoder
    from roadtriage_core.geo.districts import Districts
    from roadtriage_core.geo.network import Network

# The rows of the table `city`, besides the time zone.
NAME, SET_UP, AREA_FOLLOWS_LAYERS = "name", "set_up", "area_follows_layers"
AREA_MARGIN_M = 500
ADDRESS_COLUMNS = ("street", "segment_id", "address", "district")

_KEYS = sql.select(layers.c.kind, layers.c.store_key)
_READINGS = sql.select(layers.c.reading).where(layers.c.kind.in_([LayerKind.STREETS, LayerKind.DISTRICTS]))


class LayerCache:
    """Keeps what was made from each layer for as long as that layer is in use."""

    def __init__(self, context: Context) -> None:
        self._store, self._lock = context.photos.store, threading.RLock()
        self._made: dict[tuple[str, object], tuple[str, Any]] = {}

    def get(self, kind: str, store_key: str | None, make: Callable[[Arrays], Any]) -> Any:
        """None without a layer, and while its file is lost."""
        return self.derived(kind, store_key, make, lambda: make(unpack(self._store.get(str(store_key)) or b"")))

    def derived(self, kind: str, store_key: str | None, name: object, make: Callable[[], Any]) -> Any:
        with self._lock, suppress(LostFileError):
            if store_key is None:
                self._made.pop((kind, name), None)
                return None
            if self._made.get((kind, name), (None,))[0] != store_key:
                self._made[kind, name] = store_key, make()
            return self._made[kind, name][1]
        return None


@dataclass(frozen=True)
class CityMap:
    """The layers as one transaction saw them. Each is loaded when it is first used."""

    cache: LayerCache
    keys: dict[str, str]

    @property
    def streets(self) -> "Network | None":
        return self.network(LayerKind.STREETS)

    @property
    def districts(self) -> "Districts | None":
        found: Districts | None = self.layer(LayerKind.DISTRICTS, open_districts)
        return found

    @property
    def geocoder(self) -> "Geocoder | None":
        from roadtriage_core.geo.addresses.geocoder import Geocoder

        found: Geocoder | None = self.from_streets(Geocoder)
        return found

    def network(self, kind: LayerKind) -> "Network | None":
        found: Network | None = self.layer(kind, open_network)
        return found

    def layer(self, kind: LayerKind, make: Callable[[Arrays], Any]) -> Any:
        return self.cache.get(kind, self.keys.get(kind), make)

    def from_streets(self, make: Callable[["Network"], Any]) -> Any:
        """Something that takes long to make from the streets, and so is kept."""
        streets = self.streets
        key = None if streets is None else self.keys[LayerKind.STREETS]
        return self.cache.derived(LayerKind.STREETS, key, make, lambda: streets and make(streets))

    def districts_of(self, segments: Ints) -> list[str | None]:
        """The district at the middle of each of these street segments."""
        streets, districts = self.streets, self.districts
        if streets is None or districts is None:
            return [None] * len(segments)
        return districts.at(streets.middles_lat_lon[segments])

    def addresses(self, lat_lon: Floats) -> list[dict[str, str | None]]:
        """The ADDRESS_COLUMNS of each position."""
        found: list[dict[str, str | None]] = [dict.fromkeys(ADDRESS_COLUMNS) for _ in lat_lon]
        if found and (streets := self.streets):
            from roadtriage_core.geo.addresses.describing import describe

            found = [row | address._asdict() for row, address in zip(found, describe(streets, lat_lon), strict=True)]
        if found and (districts := self.districts):
            found = [row | {"district": name} for row, name in zip(found, districts.at(lat_lon), strict=True)]
        return found


def city_map(context: Context, connection: Connection | None = None) -> CityMap:
    if connection is None:
        with context.database.read_autocommit() as own:
            return city_map(context, own)
    return CityMap(context.shared(LayerCache), {row.kind: row.store_key for row in connection.execute(_KEYS)})


def city_facts(context: Context) -> dict[str, str]:
    with context.database.read_autocommit() as connection:
        return {row.name: row.value for row in connection.execute(sql.select(city))}


def map_bounds(context: Context) -> Area | None:
    """Around the streets and the districts."""
    with context.database.read_autocommit() as connection:
        bounds = np.array([reading["bounds"] for reading in connection.scalars(_READINGS)])
    if not len(bounds):
        return None
    (west, south), (east, north) = bounds[:, :2].min(axis=0).tolist(), bounds[:, 2:].max(axis=0).tolist()
    return west, south, east, north


def map_credit(context: Context) -> str | None:
    """What the map must say of where its data comes from."""
    with context.database.read_autocommit() as connection:
        return next(filter(None, (reading["credit"] for reading in connection.scalars(_READINGS))), None)


def service_area(context: Context) -> Area | None:
    """The setting's, or else the map's with a margin, if an administrator has chosen that."""
    if context.settings.service_area or not city_facts(context).get(AREA_FOLLOWS_LAYERS):
        return context.settings.service_area
    if (bounds := map_bounds(context)) is None:
        return None
    margin = AREA_MARGIN_M / METRES_PER_DEGREE / np.array([np.cos(np.radians(bounds[1])), 1])
    west, south, east, north = (
        np.clip(bounds + np.r_[-margin, margin], [-180, -90] * 2, [180, 90] * 2).round(5).tolist()
    )
    return west, south, east, north
