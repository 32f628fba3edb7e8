"""GeoJSON, GeoPackages and Shapefiles, through GDAL."""

import math
import warnings
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from roadtriage_contracts.layers import LayerKind
from roadtriage_core.errors import UserError
from roadtriage_streets.layer_files.features import Features, check_size
from roadtriage_streets.layer_files.fields import may_have_a_role
from roadtriage_streets.layer_files.formats import Format

SHAPE_WORDS = {LayerKind.DISTRICTS: ("Polygon", "Surface"), LayerKind.ACCIDENTS: ("Point",)}
GDAL_OPTIONS = {
    # An old form of GeoJSON can link to its coordinate system. No client can use this proxy, so none is fetched.
    **dict.fromkeys(("GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY"), "none://none"),
    "OGR_GEOJSON_MAX_OBJ_SIZE": 200,  # Megabytes of memory for one feature.
    "SHAPE_RESTORE_SHX": True,
}


def read(kind: LayerKind, path: Path, file_format: Format, also: Collection[str]) -> Features:
    """Of several layers, it reads the largest that has the right kind of shape. `also` names more fields to read."""
    pyogrio.set_gdal_config_options(GDAL_OPTIONS)
    source = str(path) if file_format == Format.SHAPEFILES else f"{file_format}:{path.resolve()}"
    try:
        with warnings.catch_warnings(action="ignore"):  # The features that GDAL warns of are counted as skipped.
            names = [None] if file_format == Format.GEOJSON else [name for name, _ in pyogrio.list_layers(source)]
            info = max((pyogrio.read_info(source, name) for name in names), key=lambda it: _fitness(kind, it))
            check_size(info["features"])
            headings = [str(name) for name in info["fields"]]
            wanted = [name for name in headings if name in also or may_have_a_role(kind, name)]
            meta, _, wkb, (*values,) = pyogrio.raw.read(source, info["layer_name"], columns=wanted, force_2d=True)
    except (DataSourceError, DataLayerError, ValueError) as error:
        cause = str(error).replace(source, "it").replace(str(path), "it").partition("; It might")[0].splitlines()[0]
        raise UserError(f"The file is not valid {file_format}: {cause.strip('. ')[:200]}.") from error
    shapes = shapely.from_wkb([] if wkb is None else wkb, on_invalid="ignore")
    check_size(len(shapes), int(shapely.get_num_coordinates(shapes).sum()))
    text = cache(_text)  # Equal values then share their memory.
    columns = {
        str(name): [text(it if np.isscalar(it) else None) for it in values.pop(0).tolist()] for name in meta["fields"]
    }
    del wkb
    crs = _declared(meta["crs"]) if len(shapes) else CRS("EPSG:4326")
    in_feet = "foot" in crs.axis_info[0].unit_name.lower()
    to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    in_degrees = shapely.transform(shapes, lambda xy: np.column_stack(to_degrees.transform(*xy.T)))
    return Features(in_degrees, columns, headings, in_feet)


def _fitness(kind: LayerKind, info: dict[str, Any]) -> tuple[bool, int]:
    words = SHAPE_WORDS.get(kind, ("Line", "Curve"))
    return any(word in str(info["geometry_type"]) for word in words), info["features"]


def _declared(text: str | None) -> CRS:
    try:
        if text and ((crs := CRS(text)).is_geographic or crs.is_projected) and "Undefined" not in crs.name:
            return crs
    except ProjError as error:
        raise UserError("The file's coordinate system is not known. Save it again in WGS 84.") from error
    raise UserError("The file declares no coordinate system. A Shapefile needs its .prj file in the zip.")


def _text(value: Any) -> str:
    """A whole number that a Shapefile stores as 7.0 is 7."""
    if isinstance(value, float):
        return "" if not math.isfinite(value) else str(int(value)) if value.is_integer() else f"{value:.2f}"
    return "" if value is None else " ".join(str(value).split())
