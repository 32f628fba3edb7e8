"""The classes of damage."""

from enum import StrEnum


class Damage(StrEnum):
    LONGITUDINAL_CRACK = "longitudinal_crack"
    TRANSVERSE_CRACK = "transverse_crack"
    ALLIGATOR_CRACK = "alligator_crack"
    POTHOLE = "pothole"
    CONCRETE_CRACK = "concrete_crack"

    @property
    def family(self) -> str:
        """Which way a single crack runs depends on where the camera stood, so both ways are one family."""
        return "single_crack" if self in (Damage.LONGITUDINAL_CRACK, Damage.TRANSVERSE_CRACK) else self.value


# The road detector's outputs, in order. These are also the class numbers of YOLO label files.
ROAD_CLASSES = (Damage.LONGITUDINAL_CRACK, Damage.TRANSVERSE_CRACK, Damage.ALLIGATOR_CRACK, Damage.POTHOLE)
