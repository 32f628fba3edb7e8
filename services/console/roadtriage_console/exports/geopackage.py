"""Writes GeoJSON features as the layers of a GeoPackage 1.3 (OGC 12-128r17)."""

import json
import sqlite3
import struct
from collections.abc import Iterable, Mapping
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from roadtriage_console.exports.records import Json

WGS_84 = 4326
_DEFINITION = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],'
    'UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)
_SCHEMA = f"""
PRAGMA application_id = 0x47504B47;
PRAGMA user_version = 10300;
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', {WGS_84}, 'EPSG', {WGS_84}, '{_DEFINITION}', NULL);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE, description TEXT DEFAULT '',
    last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name), column_name TEXT NOT NULL,
    geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
"""
_SQL_TYPES = {bool: "BOOLEAN", int: "INTEGER", float: "DOUBLE", datetime: "DATETIME"}
_HEADER = struct.pack("<2sBBi", b"GP", 0, 1, WGS_84)  # Little-endian, with no envelope.


class Layer(NamedTuple):
    name: str
    geometry_type: str
    column_types: Mapping[str, type]
    features: Iterable[Json]


def write_geopackage(path: Path, layers: Iterable[Layer]) -> None:
    with closing(sqlite3.connect(path)) as file:
        file.executescript(_SCHEMA)
        for name, geometry_type, column_types, features in layers:
            columns = "".join(f', "{column}" {_SQL_TYPES.get(kind, "TEXT")}' for column, kind in column_types.items())
            key = "fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL"
            file.execute(f"CREATE TABLE {name} ({key}, geom {geometry_type}{columns})")
            listing = (
                "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)"
            )
            file.execute(listing, (name, name, WGS_84))
            file.execute(
                "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)", (name, geometry_type, WGS_84)
            )
            rows = (_row(feature, column_types) for feature in features)
            file.executemany(f"INSERT INTO {name} VALUES (NULL, ?{', ?' * len(column_types)})", rows)
        file.commit()


def _row(feature: Json, column_types: Mapping[str, type]) -> list[object]:
    row: list[object] = [_HEADER + _well_known_binary(feature["geometry"])]
    for name, kind in column_types.items():
        value = feature["properties"][name]
        if kind is datetime and value:
            value = value.replace("Z", ".000Z")  # The standard asks for milliseconds.
        row.append(json.dumps(value) if isinstance(value, list) else value)
    return row


def _well_known_binary(geometry: Json) -> bytes:
    if geometry["type"] == "Point":
        return struct.pack("<BI2d", 1, 1, *geometry["coordinates"])
    (ring,) = geometry["coordinates"]
    return struct.pack("<BIII", 1, 3, 1, len(ring)) + b"".join(struct.pack("<2d", *point) for point in ring)
