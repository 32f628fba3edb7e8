"""The query that gives defects in their one shape."""

import sqlalchemy as sql

from roadtriage_contracts.defect import Defect
from roadtriage_contracts.views.dedupe import defects
from roadtriage_contracts.views.prioritise import members

_COLUMNS = {**members.c, **defects.c, "verified": defects.c.confidence.is_not(None).label("verified")}
DEFECTS = sql.select(*(_COLUMNS[name] for name in Defect.model_fields)).select_from(
    defects.outerjoin(members, members.c.defect_id == defects.c.id)
)
