"""Decides, from pixels alone, whether photos show the same place, the same damage or the very same picture."""

from roadtriage_dedupe.matching.damage import same_damage
from roadtriage_dedupe.matching.pictures import (
    FINGERPRINT_BYTES,
    FINGERPRINT_RADIUS,
    PictureIndex,
    fingerprint,
    same_picture,
)
from roadtriage_dedupe.matching.places import find_matches
from roadtriage_dedupe.matching.proof import Match
from roadtriage_dedupe.matching.views import Cache, View

__all__ = [
    "FINGERPRINT_BYTES",
    "FINGERPRINT_RADIUS",
    "Cache",
    "Match",
    "PictureIndex",
    "View",
    "find_matches",
    "fingerprint",
    "same_damage",
    "same_picture",
]
