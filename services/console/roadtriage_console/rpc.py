"""Ranked clusters, defects and their events by gRPC."""

import threading
from collections import defaultdict
from collections.abc import Iterator

import grpc
import sqlalchemy as sql

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1 import api_pb2 as api
from roadtriage.v1.api_pb2_grpc import add_TriageServiceServicer_to_server
from roadtriage_contracts.cluster import cluster_message
from roadtriage_contracts.defect import defect_message
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.prioritise import RANK_ORDER, clusters, members
from roadtriage_core.bus.events import head
from roadtriage_core.context import Context
from roadtriage_core.database import execute_where_in
from roadtriage_core.web import Problem, Scope
from roadtriage_core.web.feed import check_cursor, read_on
from roadtriage_core.web.rpc import MAX_STREAMS, Streams, answering

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
EVENTS_PER_READ = 500
POLL_S = 0.25

_FIELD_OF = {
    field.message_type.full_name: field.name
    for field in api.StreamDefectEventsResponse.DESCRIPTOR.fields
    if field.message_type
}


def add(context: Context, server: grpc.Server) -> str:
    add_TriageServiceServicer_to_server(TriageService(context), server)
    return str(api.DESCRIPTOR.services_by_name["TriageService"].full_name)


class TriageService:
    def __init__(self, context: Context) -> None:
        self._context, self._streams = context, Streams(MAX_STREAMS)

    def ListClusters(self, request: api.ListClustersRequest, call: grpc.ServicerContext) -> api.ListClustersResponse:
        with answering(self._context, call, Scope.READ), self._context.database.read() as connection:
            token = request.page_token or "0"
            if not token.isdecimal() or len(token) > 9:
                raise Problem(422, "page_token: Send the next_page_token of the page before.")
            if request.page_size < 0:
                raise Problem(422, "page_size: It cannot be negative.")
            offset, size = int(token), min(request.page_size or DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE)
            rows = connection.execute(sql.select(clusters).order_by(*RANK_ORDER).offset(offset).limit(size + 1)).all()
            inside = sql.select(members).order_by(members.c.rank_in_cluster)
            defect_ids: defaultdict[str, list[str]] = defaultdict(list)
            for member in execute_where_in(connection, inside, members.c.cluster_id, (row.id for row in rows)):
                defect_ids[member.cluster_id].append(member.defect_id)
            return api.ListClustersResponse(
                clusters=[
                    api.RankedCluster(rank=rank, cluster=cluster_message(row._mapping), defect_ids=defect_ids[row.id])
                    for rank, row in enumerate(rows[:size], offset + 1)
                ],
                next_page_token=str(offset + size) if len(rows) > size else "",
                cursor=head(connection),
            )

    def GetDefect(self, request: api.GetDefectRequest, call: grpc.ServicerContext) -> api.GetDefectResponse:
        with answering(self._context, call, Scope.READ), self._context.database.read() as connection:
            survivor = sql.select(sql.func.coalesce(defects.c.merged_into, defects.c.id))
            defect_id = "\0" not in request.id and connection.scalar(survivor.where(defects.c.id == request.id))
            if not defect_id:
                raise Problem(404, "There is no such defect.")
            row = connection.execute(sql.select(defects).where(defects.c.id == defect_id)).mappings().one()
            seen = sql.select(sightings.c.report_id).where(sightings.c.defect_id == defect_id).order_by(sightings.c.id)
            return api.GetDefectResponse(
                defect=defect_message(row),
                cluster_id=connection.scalar(sql.select(members.c.cluster_id).where(members.c.defect_id == defect_id)),
                report_ids=dict.fromkeys(connection.scalars(seen)),
            )

    def StreamDefectEvents(
        self, request: api.StreamDefectEventsRequest, call: grpc.ServicerContext
    ) -> Iterator[api.StreamDefectEventsResponse]:
        with answering(self._context, call, Scope.READ), self._context.database.read() as connection:
            check_cursor(connection, request.cursor)
        self._streams.admit(call)
        cursor, ended = request.cursor, threading.Event()
        call.add_callback(ended.set)
        call.send_initial_metadata(())  # Tells the client that the stream is open, though nothing may happen for hours.
        while call.is_active():
            # The key is checked at each turn, so that revoking it ends the stream.
            with answering(self._context, call, Scope.READ), self._context.database.read() as connection:
                found, cursor = read_on(connection, cursor, DEFECT_EVENTS, EVENTS_PER_READ)
            for event in found:
                body = {_FIELD_OF[event.type]: event.message}
                yield api.StreamDefectEventsResponse(cursor=event.sequence, at=event.at, **body)
            if len(found) < EVENTS_PER_READ:
                ended.wait(POLL_S)
