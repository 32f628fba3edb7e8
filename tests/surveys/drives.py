"""Short videos of painted roads, with their tracks."""

from datetime import UTC, datetime

import numpy as np

from benchmarks.simulation import Shot, gpx, write_video
from tests.surveys.painted import GRASS, paint

START = datetime(2024, 5, 1, 10, tzinfo=UTC)
RATE = 5
POTHOLES = [(19, -3, 0.5), (24, -5, 0.5)]


def east_m(time_s):
    """Two seconds at 5 m/s, six at a red light, and three more at 5 m/s."""
    return float(np.interp(time_s, [0, 2, 8, 11], [0, 10, 10, 25]))


def write_drive(folder):
    ground = paint((60, 8), POTHOLES)
    ground.rgb[:25], ground.rgb[-25:] = GRASS, GRASS
    shots = (Shot(east_m(n / RATE), -4, 2.0, pitch_deg=-14, size_wh=(960, 540)) for n in range(11 * RATE))
    write_video(folder / "drive.mp4", map(ground.seen, shots), RATE, START, g="10", crf="18")
    (folder / "drive.gpx").write_bytes(gpx([(n, east_m(n), -4) for n in range(12)], START))
    return folder / "drive.mp4"
