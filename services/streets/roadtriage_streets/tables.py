"""The tables that streets writes."""

from roadtriage_contracts.views import streets as published
from roadtriage_core.database.columns import owned

layers = owned(published.layers)
