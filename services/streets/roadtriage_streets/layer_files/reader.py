"""Reads a layer from a city's file, whose format is told by its content."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from roadtriage_contracts.layers import LayerKind
from roadtriage_streets.layer_files import gis, osm, table
from roadtriage_streets.layer_files.building import ReadLayer, build
from roadtriage_streets.layer_files.formats import Format, opened


def read_layer(
    kind: LayerKind, path: Path, chosen: Mapping[str, str] | None = None, remembered: Mapping[str, str] | None = None
) -> ReadLayer:
    """`chosen` and `remembered` name the file's field for each role, and only the first must all be there."""
    with TemporaryDirectory() as scratch:
        file_format, plain = opened(kind, path, Path(scratch))
        if file_format == Format.CSV:
            features = table.read(plain)
        elif file_format in (Format.OSM_XML, Format.OSM_PBF):
            features = osm.read(kind, plain, file_format)
        else:
            features = gis.read(kind, plain, file_format, {*(chosen or {}).values(), *(remembered or {}).values()})
    return build(kind, features, chosen or {}, remembered or {})
