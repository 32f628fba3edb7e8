"""The tables that detect writes."""

from roadtriage_contracts.views import detect as published
from roadtriage_core.database.columns import flag, owned

inspections = owned(published.inspections)
detections = owned(
    published.detections,
    flag("decided"),  # A person's decision rests on it.
)
