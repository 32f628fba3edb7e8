"""Reports by gRPC."""

from datetime import UTC

import grpc
from pydantic import ValidationError

from roadtriage.v1 import api_pb2 as api
from roadtriage_core.context import Context
from roadtriage_core.web import Scope, refusal
from roadtriage_core.web.rpc import add_method, answering
from roadtriage_core.web.wording import in_plain_words
from roadtriage_ingest.reporting.filing import Channel, Filing, file_once
from roadtriage_ingest.reporting.form import PERSONAL, ReportForm


def add(context: Context, server: grpc.Server) -> str:
    return add_method(server, api.DESCRIPTOR.services_by_name["IntakeService"], IntakeService(context).SubmitReport)


class IntakeService:
    def __init__(self, context: Context) -> None:
        self._context = context

    def SubmitReport(self, request: api.SubmitReportRequest, call: grpc.ServicerContext) -> api.SubmitReportResponse:
        with answering(self._context, call, Scope.SUBMIT) as caller:
            filing = Filing(Channel.GRPC, caller, _form(request), request.photo or None)
            return api.SubmitReportResponse(id=filing.report_id, repeat=file_once(self._context, filing))


def _form(request: api.SubmitReportRequest) -> ReportForm:
    fields = {name: getattr(request, name) for name in ("idempotency_key", "asset", "damage_class", *PERSONAL)}
    if request.HasField("position"):
        fields |= {"lat": request.position.lat, "lon": request.position.lon}
    if request.HasField("accuracy_m"):
        fields["accuracy_m"] = request.accuracy_m
    if request.HasField("taken_at"):
        try:
            fields["taken_at"] = request.taken_at.ToDatetime(UTC)
        except ValueError as error:
            raise refusal("taken_at", str(error)) from None
    try:
        return ReportForm.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise refusal(str(first["loc"][0]), in_plain_words(first)) from None
