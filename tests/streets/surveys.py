"""Drives along the drawn town's Elm St, whose damage is painted."""

from datetime import UTC, datetime, timedelta

import numpy as np
import sqlalchemy as sql

from roadtriage_core.mount import Mount
from roadtriage_streets.tables import stale_surveys
from tests.interfaces.support import eventually
from tests.painted import jpeg, photo
from tests.streets.town import at

DARK = jpeg(np.full((360, 480, 3), 8, np.uint8))


def survey(server, day, pictures):
    """`pictures` gives the frame at each of some metres east of the town's corner."""
    for east_m, picture in pictures.items():
        taken_at = datetime(2026, 5, day, 10, tzinfo=UTC) + timedelta(seconds=east_m / 10)
        frame = {"survey": f"v-{day}", "mount": Mount(heading_deg=90), "sender_id": f"f{day}-{east_m}"}
        server.submit(photo=picture, taken_at=taken_at, **frame, **at(east_m, 2))
    eventually(lambda: not server.rows(sql.select(stale_surveys)))


def road(seed, damaged):
    return photo(seed, [(500, 620)] if damaged else [])
