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

from roadtriage_core import geo
from roadtriage_core.arrays import Floats
from roadtriage_core.web import ContextDep, Reader
from roadtriage_dispatch.shapes import Stop, read_order

router = APIRouter(prefix="/api/v1/work-orders", tags=["work orders"])
SKETCH_WH = np.array([640, 240])
MIN_SKETCH_M = 60


class GpxResponse(Response):
    media_type = "application/gpx+xml"


@router.get("/{order_id}/sheet", response_class=HTMLResponse)
def work_order_sheet(context: ContextDep, _: Reader, order_id: str) -> HTMLResponse:
    order = read_order(context, order_id)
    lat_lon = np.array([(stop.lat, stop.lon) for stop in order.stops])
    legs_m = [None, *geo.distance_m(lat_lon[:-1], lat_lon[1:]).round().astype(int).tolist()]
    template, style = _sheet()
    page = template.render(
        order=order,
        created_at=order.created_at.astimezone(context.timezone()),
        rows=zip(order.stops, legs_m, strict=True),
        points_xy=_sketch_xy(lat_lon),
        style=style,
    )
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; frame-ancestors 'none'"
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


def _gpx_point(tag: str, stop: Stop) -> Element:
    point = Element(tag, lat=f"{stop.lat:.7f}", lon=f"{stop.lon:.7f}")
    SubElement(point, "name").text = f"{stop.position} {stop.damage_class.replace('_', ' ')}"
    SubElement(point, "desc").text = stop.defect_id
    return point


def _sketch_xy(lat_lon: Floats) -> list[list[float]]:
    """The stops around the middle of the sketch, with north up."""
    north, east = ((lat_lon - lat_lon[0] + 180) % 360 - 180).T * geo.METRES_PER_DEGREE
    xy_m = np.column_stack([east * np.cos(np.radians(lat_lon[0, 0])), -north])
    xy_m -= (xy_m.min(axis=0) + xy_m.max(axis=0)) / 2
    scale = (SKETCH_WH / np.ptp(xy_m, axis=0).clip(min=MIN_SKETCH_M)).min()
    points: list[list[float]] = (xy_m * scale).round(1).tolist()
    return points


@cache
def _sheet() -> tuple[Any, str]:
    from jinja2 import Template

    folder = files(__package__)
    return Template((folder / "sheet.html").read_text("utf-8"), autoescape=True), (folder / "sheet.css").read_text()
