"""The pages of the standard. A key may come as `api_key`, since ArcGIS can add parameters but no header."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode

import sqlalchemy as sql
from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import JSONResponse

from roadtriage_console.exports.records import Json
from roadtriage_console.ogc.collections import COLLECTIONS, Collection, Wanted
from roadtriage_console.reading.filters import FilterDep, Offset
from roadtriage_contracts.city import city_map, map_bounds
from roadtriage_contracts.views.prioritise import clusters
from roadtriage_core.context import Context
from roadtriage_core.times import TimeError, parse_time
from roadtriage_core.web import ContextDep, Problem, Reader
from roadtriage_core.web.callers import key_from_query

PREFIX = "/api/v1/ogc"
MAX_LIMIT = 10_000
JSON, GEOJSON, OPENAPI = "application/json", "application/geo+json", "application/vnd.oai.openapi+json;version=3.1"
CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
CONFORMANCE = [f"http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/{name}" for name in ("core", "geojson")]


class Links:
    def __init__(
        self, context: ContextDep, request: Request, _: Reader, f: Literal["json", "geojson"] = "json"
    ) -> None:
        self.origin, self.query = (
            (context.settings.public_url or str(request.base_url)).rstrip("/"),
            request.query_params,
        )

    def to(self, path: str, rel: str, media_type: str = JSON, query: list[tuple[str, Any]] | None = None) -> Json:
        pairs = query or [("api_key", key) for key in self.query.getlist("api_key")]
        href = f"{self.origin}{PREFIX}{path}" + (f"?{urlencode(pairs)}" if pairs else "")
        return {"href": href, "rel": rel, "type": media_type}


LinksDep = Annotated[Links, Depends()]
router = APIRouter(prefix=PREFIX, tags=["GIS"], dependencies=[Depends(key_from_query)])


@router.get("")
@router.get("/", include_in_schema=False)
def read_landing_page(links: LinksDep) -> Json:
    described = {"href": f"{links.origin}/openapi.json", "rel": "service-desc", "type": OPENAPI}
    own = [links.to("", "self"), links.to("/conformance", "conformance"), links.to("/collections", "data")]
    return {"title": "roadtriage", "description": "Road defects, clusters and streets.", "links": [*own, described]}


@router.get("/conformance")
def read_conformance(_: LinksDep) -> Json:
    return {"conformsTo": CONFORMANCE}


@router.get("/collections")
def list_collections(context: ContextDep, links: LinksDep) -> Json:
    each = [read_collection(context, links, name) for name in COLLECTIONS]
    return {"links": [links.to("/collections", "self")], "collections": each}


@router.get("/collections/{name}")
def read_collection(context: ContextDep, links: LinksDep, name: str) -> Json:
    collection, path = _collection(name), f"/collections/{name}"
    return {
        "id": name,
        "title": collection.title,
        "description": collection.description,
        "extent": {"spatial": {"bbox": [_extent(context)], "crs": CRS84}},
        "itemType": "feature",
        "links": [links.to(path, "self"), links.to(f"{path}/items", "items", GEOJSON)],
    }


@router.get("/collections/{name}/items")
def list_features(
    context: ContextDep,
    links: LinksDep,
    name: str,
    chosen: FilterDep,
    limit: Annotated[int, Query(ge=1, description=f"A page has {MAX_LIMIT:,} at most.")] = 1000,
    offset: Offset = 0,
    when: Annotated[str | None, Query(alias="datetime", description="Of the first report, as `START/END`.")] = None,
) -> JSONResponse:
    if when:
        start, slash, end = when.partition("/")
        chosen = replace(chosen, since=_time(start), until=_time(end if slash else start))
    with context.database.read() as connection:
        wanted = Wanted(chosen, offset, min(limit, MAX_LIMIT))
        features, matched = _collection(name).page(connection, city_map(context, connection), wanted)
    path, kept = f"/collections/{name}/items", [pair for pair in links.query.multi_items() if pair[0] != "offset"]
    pages = [("self", offset), *([("next", offset + wanted.limit)] if offset + wanted.limit < matched else [])]
    page = {
        "type": "FeatureCollection",
        "numberMatched": matched,
        "numberReturned": len(features),
        "features": features,
    }
    page["links"] = [links.to(path, rel, GEOJSON, [*kept, ("offset", start)]) for rel, start in pages]
    return JSONResponse(page, media_type=GEOJSON)


@router.get("/collections/{name}/items/{feature_id:path}")
def read_feature(context: ContextDep, links: LinksDep, name: str, feature_id: str, chosen: FilterDep) -> JSONResponse:
    with context.database.read() as connection:
        found, _ = _collection(name).page(connection, city_map(context, connection), Wanted(chosen, 0, 1, feature_id))
    if not found:
        raise Problem(404, "There is no such feature.", "feature_id")
    path = f"/collections/{name}"
    own = [links.to(f"{path}/items/{quote(feature_id)}", "self", GEOJSON), links.to(path, "collection")]
    return JSONResponse(found[0] | {"links": own}, media_type=GEOJSON)


def _collection(name: str) -> Collection:
    if name not in COLLECTIONS:
        raise Problem(404, f"The collections are {', '.join(COLLECTIONS)}.", "name")
    return COLLECTIONS[name]


def _extent(context: Context) -> list[float]:
    edges = [extreme(clusters.c[axis]) for extreme in (sql.func.min, sql.func.max) for axis in ("lon", "lat")]
    with context.database.read() as connection:
        ranked = connection.execute(sql.select(*edges)).one()
    return list(map_bounds(context) or ((-180, -90, 180, 90) if ranked[0] is None else ranked))


def _time(text: str) -> datetime | None:
    try:
        return None if text in ("", "..") else parse_time(text, UTC)
    except TimeError as error:
        raise Problem(422, f"The time {error}.", "datetime") from None
