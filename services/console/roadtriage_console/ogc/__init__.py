"""OGC API Features (Part 1: Core), by which QGIS and ArcGIS show defects, clusters and segments live."""

from roadtriage_console.ogc.routes import router

__all__ = ["router"]
