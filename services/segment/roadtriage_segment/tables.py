"""The tables that segment writes."""

from roadtriage_contracts.views import segment as published
from roadtriage_core.database.columns import owned

segmentations = owned(published.segmentations)
previews = owned(published.previews)
