"""The base map and the address search. They hold only the city's public files, so the citizen's form may use them."""

from typing import Annotated

from fastapi import APIRouter, Header, Path, Query, Response
from pydantic import BaseModel

from roadtriage_contracts.city import city_map
from roadtriage_contracts.places import Place, search_places
from roadtriage_core.context import Context
from roadtriage_core.ids import short_id
from roadtriage_core.web import ContextDep, Problem, Reader
from roadtriage_streets import tiles

router = APIRouter(prefix="/api/v1", tags=["streets"])
TILE_TYPE = "application/vnd.mapbox-vector-tile"
Column = Annotated[int, Path(ge=0)]


class District(BaseModel):
    name: str


@router.get("/streets/search")
def search_addresses(context: ContextDep, q: Annotated[str, Query(max_length=300)]) -> list[Place]:
    """A house number with its street, a junction, or the start of a street's name. The likeliest comes first."""
    return search_places(city_map(context), q)


@router.get("/streets/tiles/{zoom}/{x}/{y}.mvt", response_class=Response, responses={200: {"content": {TILE_TYPE: {}}}})
def read_tile(
    context: ContextDep,
    zoom: Annotated[int, Path(ge=0, le=tiles.MAX_ZOOM)],
    x: Column,
    y: Column,
    if_none_match: Annotated[str | None, Header(include_in_schema=False)] = None,
) -> Response:
    if max(x, y) >= 2**zoom:
        raise Problem(404, "There is no such tile.")
    city = city_map(context)
    headers = {"ETag": f'"{short_id("t", sorted(city.keys.items()))}"', "Cache-Control": "no-cache"}
    if if_none_match == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(tiles.tile(city.streets, city.districts, zoom, x, y), headers=headers, media_type=TILE_TYPE)


@router.get("/districts")
def list_districts(context: ContextDep, _: Reader) -> list[District]:
    districts = city_map(context).districts
    return [District(name=name) for name in (districts.listed if districts else ())]


def warm_up(context: Context) -> None:
    """Builds the indexes of a new layer, so that no request waits for them."""
    city = city_map(context)
    if (streets := city.streets) and city.geocoder:
        _ = streets.level, streets.bounds, streets.usual_bounds
