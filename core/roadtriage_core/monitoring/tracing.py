"""One OpenTelemetry trace for each report.

Its ids follow from the report's id, so nothing is passed along and the trace survives retries, replays and restarts.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from datetime import datetime

from opentelemetry import trace
from opentelemetry.context import Context as SpanParent
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import TraceIdRatioBased

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1.pipeline_pb2 import PhotoAccepted, ReportNoted
from roadtriage_core.bus.events import Event
from roadtriage_core.errors import OutageError

EXPORT_TIMEOUT_S = 3
_root_of: ContextVar[str | None] = ContextVar("root_of", default=None)


def trace_id(report_id: str) -> str:
    return hashlib.sha256(report_id.encode()).hexdigest()[:32]


class Traces:
    def __init__(
        self, url: str, share: float, service: str, latest_report_of: Callable[[list[str]], dict[str, str]]
    ) -> None:
        self._latest_report_of = latest_report_of
        self._provider = TracerProvider(
            TraceIdRatioBased(share),  # It decides by the id alone, so all services keep the same traces.
            Resource.create({"service.name": f"roadtriage-{service}"}),
            id_generator=_Ids(),
        )
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=EXPORT_TIMEOUT_S)))
        self._tracer = self._provider.get_tracer("roadtriage")

    def accepted(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event.message, PhotoAccepted | ReportNoted):
                token = _root_of.set(event.subject)
                about = {"roadtriage.report": event.subject}
                self._tracer.start_span("ingest", SpanParent(), attributes=about, start_time=_ns(event.at)).end()
                _root_of.reset(token)

    def handled(self, events: Sequence[Event], took_s: float, outcome: str) -> None:
        started_ns, latest = time.time_ns() - int(took_s * 1e9), self._latest_reports(events)
        for event in events:
            report_id = event.subject if hasattr(event.message, "report") else latest.get(event.subject)
            if report_id:
                ids = int(trace_id(report_id), 16), _root_span_id(report_id)
                parent = trace.set_span_in_context(trace.NonRecordingSpan(trace.SpanContext(*ids, is_remote=True)))
                about: dict[str, str | int | float] = {
                    "roadtriage.report": report_id,
                    "roadtriage.sequence": event.sequence,
                    "roadtriage.outcome": outcome,
                    "roadtriage.waited_s": (started_ns - _ns(event.at)) / 1e9,
                }
                span = self._tracer.start_span(
                    str(event.stage), parent, trace.SpanKind.CONSUMER, about, start_time=started_ns
                )
                span.set_status(trace.StatusCode.UNSET if outcome == "done" else trace.StatusCode.ERROR)
                span.end()

    def close(self) -> None:
        self._provider.shutdown()

    def _latest_reports(self, events: Sequence[Event]) -> dict[str, str]:
        """Ranking a defect counts to the report that showed it last."""
        defect_ids = [event.subject for event in events if isinstance(event.message, DEFECT_EVENTS)]
        try:
            return self._latest_report_of(defect_ids) if defect_ids else {}
        except OutageError:
            return {}


class _Ids(RandomIdGenerator):
    def generate_trace_id(self) -> int:
        return int(trace_id(str(_root_of.get())), 16)  # Only a root span asks.

    def generate_span_id(self) -> int:
        report_id = _root_of.get()
        return _root_span_id(report_id) if report_id else super().generate_span_id()


def _root_span_id(report_id: str) -> int:
    return int(trace_id(report_id)[:16], 16)


def _ns(moment: datetime) -> int:
    return int(moment.timestamp() * 1e9)
