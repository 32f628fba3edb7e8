"""Signed webhooks: each subscriber gets the public events in order, from its own cursor in the log."""

from roadtriage_notify.webhooks.delivery import Deliveries
from roadtriage_notify.webhooks.routes import router

__all__ = ["Deliveries", "router"]
