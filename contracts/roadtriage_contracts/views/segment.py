"""What others may read of segment."""

from sqlalchemy import JSON, Double, LargeBinary, Text

from roadtriage_core.database.columns import key, optional, required, view

segmentations = view(
    "segmentations",
    key("report"),
    required("road_fraction", Double),
    optional("tile_road_fraction", Double),  # For a tiled frame, that of the tile with the most road.
    optional("brightness", Double),  # Of the picture's lower half, from 0 to 1.
    required("mask_png", LargeBinary),
    required("model", Text),
)

previews = view(  # A row for each photo that has been blurred, or is to be.
    "previews",
    key("photo_key", Text),
    optional("model", Text, index=True),  # Null while a preview from before blurring waits to be made again.
    required("regions_xyxy", JSON),  # What people have blurred by hand, in shares of the sides.
)

LOST = "lost"  # As the model of a preview that could not be made.
