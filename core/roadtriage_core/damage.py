"""The classes of damage, where it is found and what becomes of it."""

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


class Asset(StrEnum):
    ROAD = "road"
    BRIDGE = "bridge"

    @property
    def classes(self) -> tuple[Damage, ...]:
        """The outputs of this asset's detector, in order."""
        return ROAD_CLASSES if self is Asset.ROAD else (Damage.CONCRETE_CRACK,)

    @property
    def default_class(self) -> Damage:
        """What a complaint that names no class is taken to mean."""
        return Damage.POTHOLE if self is Asset.ROAD else Damage.CONCRETE_CRACK


class State(StrEnum):
    """Where a defect stands."""

    OPEN = "open"
    REPAIRED = "repaired"
    DUPLICATE = "duplicate"
    NOT_OURS = "not_ours"
    NO_ACTION = "no_action"
    DISMISSED = "dismissed"
    MERGED = "merged"
    WITHDRAWN = "withdrawn"  # No report shows it any more.


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    EMERGENCY = "emergency"
