"""Tells a file's format, and unpacks it. GDAL is then given that one driver, since others can open any file or URL."""

import bz2
import gzip
import zlib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from roadtriage_contracts.layers import MAX_FILE_BYTES, LayerKind
from roadtriage_core.errors import UserError

MAX_CSV_BYTES = 30_000_000
CHUNK_BYTES = 1 << 20
SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
UNPACKERS: dict[bytes, Callable[[Path], Any]] = {b"BZh": bz2.open, b"\x1f\x8b\x08": gzip.open}


class Format(StrEnum):
    GEOJSON = "GeoJSON"
    GEOPACKAGE = "GPKG"
    SHAPEFILES = "ESRI Shapefile"
    OSM_XML = "osm"
    OSM_PBF = "pbf"
    CSV = "csv"


def opened(kind: LayerKind, path: Path, scratch: Path) -> tuple[Format, Path]:
    """Gives the file to read, or for Shapefiles their folder."""
    try:
        head = _head(path)
        if head[:3] in UNPACKERS:
            with UNPACKERS[head[:3]](path) as packed:
                _copy(packed, path := scratch / "unpacked", MAX_FILE_BYTES)
            head = _head(path)
        if head.startswith(b"PK"):
            return Format.SHAPEFILES, _shapefiles(path, scratch / "shapefiles")
    except (BadZipFile, EOFError, OSError, RuntimeError, zlib.error) as error:
        raise UserError(f"The file cannot be {'unpacked' if path.is_file() else 'opened'}: {error}.") from error
    first = head.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]
    if first == b"{":
        return Format.GEOJSON, path
    if head.startswith(b"SQLite format 3"):
        return Format.GEOPACKAGE, path
    if head.startswith(b"\0\0\x27\x0a"):
        raise UserError("This is one part of a Shapefile. Zip it with its .shx, .dbf and .prj files.")
    if kind == LayerKind.ACCIDENTS:
        _check_size(path.stat().st_size, MAX_CSV_BYTES)
        return Format.CSV, path
    if b"OSMHeader" in head[:20] or first == b"<":
        return Format.OSM_XML if first == b"<" else Format.OSM_PBF, path
    raise UserError(f"The {kind} must be GeoJSON, a zipped Shapefile, a GeoPackage, OSM XML or OSM PBF.")


def _head(path: Path) -> bytes:
    _check_size(path.stat().st_size, MAX_FILE_BYTES)
    with path.open("rb") as file:
        if head := file.read(1000):
            return head
    raise UserError("The file is empty.")


def _shapefiles(path: Path, folder: Path) -> Path:
    """Their parts are given names of our own, wherever they lie in the archive."""
    folder.mkdir()
    with ZipFile(path) as archive:
        named = {PurePosixPath(name.lower()): name for name in archive.namelist() if "__macosx" not in name.lower()}
        shapes = sorted(name for name in named if name.suffix == ".shp")
        if not shapes:
            raise UserError("The zip file holds no Shapefile.")
        room = MAX_FILE_BYTES * 4  # A Shapefile's table is mostly padding.
        for number, shape in enumerate(shapes):
            for part in (part for part in SHAPEFILE_PARTS if shape.with_suffix(part) in named):
                with archive.open(named[shape.with_suffix(part)]) as packed:
                    room -= _copy(packed, folder / f"{number}{part}", room)
    return folder


def _copy(source: IO[bytes], path: Path, limit_bytes: int) -> int:
    with path.open("wb") as file:
        while chunk := source.read(CHUNK_BYTES):
            _check_size(file.tell() + len(chunk), limit_bytes)
            file.write(chunk)
        return file.tell()


def _check_size(size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise UserError(f"The file is over the limit of {limit_bytes // 10**6} MB; cut it to your area.")
