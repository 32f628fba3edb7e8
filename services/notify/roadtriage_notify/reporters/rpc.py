"""What became of a report, by gRPC."""

import grpc
import sqlalchemy as sql

from roadtriage.v1 import api_pb2 as api
from roadtriage.v1.common_pb2 import Detection, Position
from roadtriage_contracts.defect import defect_message
from roadtriage_contracts.photo_boxes import BOXES
from roadtriage_core.context import Context
from roadtriage_core.web import Scope
from roadtriage_core.web.rpc import add_method, answering
from roadtriage_notify.reporters.progress import defects_of, report_for
from roadtriage_notify.reporters.stages import stage_of


def add(context: Context, server: grpc.Server) -> str:
    return add_method(server, api.DESCRIPTOR.services_by_name["IntakeService"], IntakeService(context).GetReport)


class IntakeService:
    def __init__(self, context: Context) -> None:
        self._context = context

    def GetReport(self, request: api.GetReportRequest, call: grpc.ServicerContext) -> api.GetReportResponse:
        with (
            answering(self._context, call, Scope.SUBMIT, Scope.READ) as caller,
            self._context.database.read() as connection,
        ):
            report = report_for(connection, caller, request.id)
            found = sql.select(BOXES.c.damage_class, BOXES.c.confidence, BOXES.c.box_xyxy)
            found = found.where(BOXES.c.report == report.number).order_by(BOXES.c.confidence.desc())
            return api.GetReportResponse(
                id=report.id,
                status=report.status,
                stage=stage_of(report),
                message=stage_of(report).message,
                position=None if report.lat is None else Position(lat=report.lat, lon=report.lon),
                received_at=report.received_at,
                detections=[Detection(**row._asdict()) for row in connection.execute(found)],
                defects=[defect_message(row._mapping) for row in defects_of(connection, report)],
            )
