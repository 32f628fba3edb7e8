"""The tables that streets writes."""

from sqlalchemy import Index, Table, Text

from roadtriage_contracts.views import streets as published
from roadtriage_core.database.columns import UtcTime, key, metadata, owned, required

layers = owned(published.layers)
segment_surveys = owned(published.segment_surveys)
Index("ix_segment_surveys_survey", segment_surveys.c.survey)

stale_surveys = Table(  # Those whose segments must be scored again.
    "stale_surveys",
    metadata,
    key("survey", Text),
    required("changed_at", UtcTime),
)
