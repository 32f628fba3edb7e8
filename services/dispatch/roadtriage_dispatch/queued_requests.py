"""Carries out the requests that wait in the event log, such as those of an archive that was upgraded mid-work."""

from contextlib import suppress
from datetime import UTC

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.planning_pb2 import CancellationRequested, CompletionRequested, DispatchRequested
from roadtriage_contracts.work_orders import Outcome
from roadtriage_core.web import Problem
from roadtriage_dispatch import orders, outcomes
from roadtriage_dispatch.order_book import OrderBook, load_order

Request = DispatchRequested | CompletionRequested | CancellationRequested


class QueuedRequests:
    name = "dispatch"
    batch_size = 16

    def examine(self, message: Request) -> Request:
        return message

    def record(self, connection: Connection, findings: list[Request]) -> list[Message]:
        messages: list[Message] = []
        for request in findings:
            with suppress(Problem):  # A request that has been overtaken has no effect.
                _carry_out(book := OrderBook(connection, request.actor), request)
                messages += book.messages
        return messages


def _carry_out(book: OrderBook, request: Request) -> None:
    if isinstance(request, DispatchRequested):
        orders.from_cluster(book, request.cluster_id, request.members_digest, request.crew)
    elif isinstance(request, CancellationRequested):
        orders.cancel(book, load_order(book.connection, request.work_order_id))
    else:
        order = load_order(book.connection, request.work_order_id)
        named = {name: Outcome(outcome) for name, outcome in request.outcomes.items()}
        outcomes.complete(book, order, Outcome(request.outcome), named, request.at.ToDatetime(UTC))
