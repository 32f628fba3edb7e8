"""The options by which `roadtriage run` is given the city's streets and districts."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from roadtriage_cli.table_options import pair
from roadtriage_core.errors import UserError

if TYPE_CHECKING:
    from roadtriage_core.context import Context


@dataclass(frozen=True)
class LayerFile:
    kind: str
    path: Path
    fields: dict[str, str]


def add_layer_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the city's map")
    for kind, example in (("street", "id=SEGMENT_NO"), ("district", "name=WARD")):
        formats = "GeoJSON, a zipped Shapefile, a GeoPackage or .osm.pbf"
        group.add_argument(f"--{kind}s", type=Path, metavar="FILE", help=formats)
        about = f"which field is which, as {example}"
        group.add_argument(f"--{kind}-field", type=pair, action="append", default=[], metavar="ROLE=FIELD", help=about)


def layer_files(options: argparse.Namespace) -> list[LayerFile]:
    given = [
        LayerFile("streets", options.streets, dict(options.street_field)),
        LayerFile("districts", options.districts, dict(options.district_field)),
    ]
    return [file for file in given if file.path]


def load_layer(context: "Context", file: LayerFile) -> None:
    from roadtriage_contracts.layers import LayerKind
    from roadtriage_streets.layer_files.reader import read_layer
    from roadtriage_streets.layers import set_layer, stored

    kind, flag = LayerKind(file.kind), f"--{file.kind[:-1]}-field"
    try:
        layer = read_layer(kind, file.path, file.fields)
    except UserError as error:
        raise UserError(f"{file.path}: {error}") from error
    with context.database.write() as connection:
        set_layer(connection, stored(context.photos.store, kind, layer, file.path.name, "run"))
    skipped = f", {layer.skipped_count:,} skipped" if layer.skipped_count else ""
    print(f"{file.path}: {layer.feature_count:,} {'segments' if kind == LayerKind.STREETS else kind}{skipped}.")
    chosen = ", ".join(f"{role}={heading!r}" for role, heading in layer.reading["fields"].items())
    print(f"  Fields: {chosen}. `{flag} ROLE=FIELD` corrects one.")
