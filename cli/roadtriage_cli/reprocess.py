"""Sends stored photos through the stages again, so that a new model sees them."""

from datetime import datetime

import sqlalchemy as sql

from roadtriage.v1.pipeline_pb2 import PhotoAccepted
from roadtriage_contracts.sighting_ids import INDEX_BITS
from roadtriage_contracts.views.dedupe import decision_sightings, labellings
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_ingest.drafts import reference

BATCH = 2000


def reprocess(context: Context, since: datetime | None) -> int:
    """Queues the photos received since then, and counts them.

    A report that a person's decision rests on is left as that person saw it: a new model could otherwise reopen a
    repaired defect, or drop one that someone had confirmed.
    """
    first_sighting = reports.c.number * 2**INDEX_BITS
    decided = sql.exists().where(
        decision_sightings.c.sighting.between(first_sighting, first_sighting + 2**INDEX_BITS - 1)
    )
    labelled = sql.exists().where(labellings.c.report == reports.c.number, labellings.c.box_count.is_not(None))
    chosen = sql.select(reports).where(reports.c.photo_key.is_not(None), ~decided, ~labelled)
    if since:
        chosen = chosen.where(reports.c.received_at >= since)
    last, count = 0, 0
    while True:
        with context.database.write() as connection:
            rows = connection.execute(
                chosen.where(reports.c.number > last).order_by(reports.c.number).limit(BATCH)
            ).all()
            again = [PhotoAccepted(report=reference(row._mapping)) for row in rows]
            logged = events.append(connection, again, background=True)
        if not rows:
            return count
        context.bus.publish(logged)
        last, count = rows[-1].number, count + len(rows)
