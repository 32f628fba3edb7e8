"""What surveys mean for the ranking."""

import sqlalchemy as sql

from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.damage import ROAD_CLASSES, Damage

IS_FRAME = reports.c.survey.is_not(None) | reports.c.camera.is_not(None)
_REPORTED = sql.exists().where(sightings.c.defect_id == defects.c.id, reports.c.number == sightings.c.report, ~IS_FRAME)

# It counts towards its street's condition. No person has reported or assessed it, so by default no crew is sent.
IS_SURVEY_CRACK = sql.and_(
    defects.c.damage_class.in_([name for name in ROAD_CLASSES if name != Damage.POTHOLE]),
    defects.c.segment_id.is_not(None),
    defects.c.severity.is_(None),
    ~_REPORTED,
)
