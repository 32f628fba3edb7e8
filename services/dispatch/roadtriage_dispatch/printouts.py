"""What a crew takes along: a sheet to print, and a GPX file for its navigation."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from roadtriage_contracts.city import city_map, map_credit
from roadtriage_core.context import Context
from roadtriage_core.imaging import images
from roadtriage_core.store.photos import encode_preview, preview_key
from roadtriage_core.web import ContextDep, Reader
from roadtriage_dispatch.shapes import Stop, read_order
from roadtriage_dispatch.sketch import sketch

router = APIRouter(prefix="/api/v1/work-orders", tags=["work orders"])
THUMBNAIL_PX = 280


class GpxResponse(Response):
    media_type = "application/gpx+xml"


@router.get("/{order_id}/sheet", response_class=HTMLResponse)
def work_order_sheet(context: ContextDep, _: Reader, order_id: str) -> HTMLResponse:
    order = read_order(context, order_id)
    lat_lon = np.array([(stop.lat, stop.lon) for stop in order.stops]).reshape(-1, 2)
    template, style = _sheet()
    page = template.render(
        order=order,
        created_at=order.created_at.astimezone(context.timezone()),
        rows=[(stop, _thumbnail(context, stop.photo_key)) for stop in order.stops],
        sketch=sketch(lat_lon, city_map(context).streets),
        credit=map_credit(context),
        style=style,
    )
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; frame-ancestors 'none'"
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


@router.get("/{order_id}/gpx", response_class=GpxResponse)
def work_order_gpx(context: ContextDep, _: Reader, order_id: str) -> GpxResponse:
    """GPX 1.1, with the stops both as waypoints and as a route, since some devices read only one of the two."""
    order = read_order(context, order_id)
    gpx = Element("gpx", version="1.1", creator="roadtriage", xmlns="http://www.topografix.com/GPX/1/1")
    gpx.extend(_gpx_point("wpt", stop) for stop in order.stops)
    route = SubElement(gpx, "rte")
    SubElement(route, "name").text = f"Work order {order.id} {order.crew}".strip()
    route.extend(_gpx_point("rtept", stop) for stop in order.stops)
    headers = {"Content-Disposition": f'attachment; filename="{order.id}.gpx"'}
    return GpxResponse(tostring(gpx, "utf-8", xml_declaration=True), headers=headers)


def _thumbnail(context: Context, photo_key: str | None) -> str | None:
    """Inside the page, so that a saved sheet is whole."""
    if not (jpeg := photo_key and context.photos.store.get(preview_key(photo_key))):
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(encode_preview(images.decode(jpeg, THUMBNAIL_PX).rgb)).decode()}"


def _gpx_point(tag: str, stop: Stop) -> Element:
    point = Element(tag, lat=f"{stop.lat:.7f}", lon=f"{stop.lon:.7f}")
    SubElement(point, "name").text = f"{stop.position} {stop.damage_class.replace('_', ' ')}"
    if stop.address:
        SubElement(point, "cmt").text = stop.address
    SubElement(point, "desc").text = stop.defect_id
    return point


@cache
def _sheet() -> tuple[Any, str]:
    from jinja2 import Template

    folder = files(__package__)
    return Template((folder / "sheet.html").read_text("utf-8"), autoescape=True), (folder / "sheet.css").read_text()
