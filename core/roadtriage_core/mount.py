"""How a camera sits on a vehicle. The command line reads this, so it imports nothing heavy."""

from dataclasses import dataclass

LIMITS = {"height_m": (0.3, 5.0), "fov_deg": (30.0, 170.0), "pitch_deg": (-90.0, 20.0)}


@dataclass(frozen=True)
class Mount:
    """By default a dashcam behind a car's windscreen."""

    height_m: float = 1.3
    fov_deg: float = 100.0
    """Across the picture's longer side."""
    pitch_deg: float = -5.0
    heading_deg: float | None = None
    """Of the vehicle, at one frame."""
