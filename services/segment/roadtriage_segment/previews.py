"""Makes the blurred picture that is shown in a photo's place."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_core.arrays import Bools, Pixels
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import execute_where_in, lock, upsert
from roadtriage_core.imaging import blur, images, tiles
from roadtriage_core.inference import ROAD_SEGMENTER, vision
from roadtriage_core.store.photos import encode_preview, preview_key
from roadtriage_segment.tables import previews

Regions = Sequence[Sequence[float]]
_REGIONS = sql.select(previews.c.regions_xyxy).where(previews.c.photo_key == sql.bindparam("key"))


class Masks(NamedTuple):
    road: Bools
    private: Bools
    tile_road_fraction: float | None
    model: str


def find_masks(context: Context, rgb: Pixels, asset: str, tile_share: float = 0) -> Masks:
    """A bridge, and a tile of a drone's frame, need show no road."""
    model, versions = context.model(ROAD_SEGMENTER), []
    tiled = bool(tile_share) and asset == Asset.ROAD

    def find(pixels: Pixels) -> tuple[Bools, Bools]:
        road, private, version = vision.find_road_and_people(
            model, pixels, needs_road=asset == Asset.ROAD and not tiled
        )
        versions.append(version)
        return road, blur.with_margin(private)

    (road, private), most = tiles.masks_by_tile(rgb, tile_share, find) if tiled else (find(rgb), None)
    return Masks(road, private, most, versions[0])


def write_preview(context: Context, key: str, rgb: Pixels, private: Bools, regions: Regions | None = None) -> None:
    """By default with the regions that people have blurred so far."""
    if regions is None:
        with context.database.read_autocommit() as connection:
            regions = connection.scalar(_REGIONS, {"key": key}) or []
    context.photos.store.put(preview_key(key), encode_preview(_hidden(blur.blurred(rgb, private), regions)))


def record_previews(context: Context, connection: Connection, models: Mapping[str, str]) -> None:
    """A person may have blurred a region while the preview was being made, so those are blurred once more."""
    lock(connection, previews.name)
    regions = {
        row.photo_key: row.regions_xyxy for row in execute_where_in(connection, previews, previews.c.photo_key, models)
    }
    rows = [{"photo_key": key, "model": model, "regions_xyxy": regions.get(key, [])} for key, model in models.items()]
    upsert(connection, previews, rows)
    for key in regions:
        hide_regions(context, key, regions[key])


def hide_regions(context: Context, key: str, regions: Regions) -> None:
    """It works on the preview, since the original may be gone."""
    if regions and (jpeg := context.photos.store.get(preview_key(key))):
        context.photos.store.keep(preview_key(key), encode_preview(_hidden(images.decode(jpeg).rgb, regions)))


def _hidden(rgb: Pixels, regions: Regions) -> Pixels:
    return blur.blurred(rgb, blur.boxes_mask(rgb.shape, regions)) if regions else rgb
