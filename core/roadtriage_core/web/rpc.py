"""The gRPC server: credentials, errors, health and reflection."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
import sqlalchemy as sql
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from roadtriage_core.context import Context
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.loops import Loop
from roadtriage_core.web import Caller, Problem, Scope, authenticate
from roadtriage_core.web.problems import as_problem

MAX_MESSAGE_BYTES = 26_000_000
MAX_STREAMS = 64
MAX_REFLECTIONS = 8
SPARE_THREADS = 16  # Each open stream holds a thread, and these stay free for other calls.
MAX_UPLOAD_S = 60.0
GRACE_S = 2.0
PROBE_S = 2.0

_CODES = {
    401: grpc.StatusCode.UNAUTHENTICATED,
    403: grpc.StatusCode.PERMISSION_DENIED,
    404: grpc.StatusCode.NOT_FOUND,
    409: grpc.StatusCode.ALREADY_EXISTS,
    413: grpc.StatusCode.RESOURCE_EXHAUSTED,
    422: grpc.StatusCode.INVALID_ARGUMENT,
    503: grpc.StatusCode.UNAVAILABLE,
}

log = logging.getLogger(__name__)


@contextmanager
def serving(context: Context, rpcs: Sequence[Callable[[grpc.Server], str]]) -> Iterator[int]:
    """Gives the port."""
    options = [
        ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
        ("grpc.so_reuseport", 0),  # Otherwise a second server would silently take a share of the calls.
        ("grpc.keepalive_time_ms", 60_000),  # Frees the stream of a client that vanished.
    ]
    with ThreadPoolExecutor(MAX_STREAMS + MAX_REFLECTIONS + SPARE_THREADS, "grpc") as threads:
        server, probe = grpc.server(threads, interceptors=[_TimedUploads()], options=options), health.HealthServicer()
        names = sorted({add(server) for add in rpcs})
        health_pb2_grpc.add_HealthServicer_to_server(probe, server)
        described = _Reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME])
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(described, server)  # type: ignore[no-untyped-call]
        port = _listen(context, server)

        def set_health(_: object = None) -> None:
            answers = health_pb2.HealthCheckResponse
            status = answers.SERVING if _database_answers(context) else answers.NOT_SERVING
            for name in (health.OVERALL_HEALTH, *names):
                probe.set(name, status)

        set_health()
        server.start()
        try:
            with context.supervisor.running(Loop("grpc-health", set_health, PROBE_S)):
                yield port
        finally:
            probe.enter_graceful_shutdown()
            server.stop(GRACE_S).wait()


@contextmanager
def answering(context: Context, call: grpc.ServicerContext, *scopes: Scope) -> Iterator[Caller]:
    """Gives a caller who has one of the scopes, and turns the errors that REST would answer with into statuses."""
    try:
        scheme, _, token = str(dict(call.invocation_metadata()).get("authorization", "")).partition(" ")
        caller = authenticate(context, token) if scheme.lower() == "bearer" else None
        if caller is None:
            raise Problem(401, "Send a valid API key as the metadata `authorization: Bearer KEY`.")
        if caller.scopes.isdisjoint(scopes):
            raise Problem(403, f"This needs the scope `{scopes[0]}`, which {caller.name} does not have.")
        yield caller
    except Exception as error:
        problem = as_problem(error)
        if problem.status_code >= 500:
            log.error("A gRPC call failed", exc_info=error)
        call.abort(_CODES.get(problem.status_code, grpc.StatusCode.INTERNAL), problem.detail)


def add_method(server: grpc.Server, service: Any, method: Callable[[Any, grpc.ServicerContext], Any]) -> str:
    """Serves one unary method of a gRPC service whose methods have different owners. Gives the service's full name."""
    described = service.methods_by_name[method.__name__]
    given, answered = GetMessageClass(described.input_type), GetMessageClass(described.output_type)
    handler = grpc.unary_unary_rpc_method_handler(method, given.FromString, answered.SerializeToString)
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(service.full_name, {described.name: handler})]
    )
    return str(service.full_name)


class Streams:
    """Room for so many open streams."""

    def __init__(self, limit: int) -> None:
        self._limit, self._free = limit, threading.Semaphore(limit)

    def admit(self, call: grpc.ServicerContext) -> None:
        if not self._free.acquire(blocking=False):
            call.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"The limit of {self._limit} open streams is reached.")
        if not call.add_callback(self._free.release):
            self._free.release()


class _TimedUploads(grpc.ServerInterceptor):
    """Cancels a call whose request does not arrive. gRPC would give it a thread to wait on for ever."""

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler is None or handler.unary_unary is None:
            return handler

        def answer(requests: Iterator[Any], call: grpc.ServicerContext) -> Any:
            timer = threading.Timer(MAX_UPLOAD_S, call.cancel)
            timer.start()
            try:
                request = next(requests, None)
            finally:
                timer.cancel()
            if request is None:
                call.abort(grpc.StatusCode.INVALID_ARGUMENT, "The call has no request.")
            return handler.unary_unary(request, call)

        return grpc.stream_unary_rpc_method_handler(answer, handler.request_deserializer, handler.response_serializer)


class _Reflection(reflection.ReflectionServicer):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names)
        self._streams = Streams(MAX_REFLECTIONS)

    def ServerReflectionInfo(self, request_iterator: Any, context: Any) -> Any:
        self._streams.admit(context)
        return super().ServerReflectionInfo(request_iterator, context)


def _listen(context: Context, server: grpc.Server) -> int:
    settings = context.settings
    port = (settings.port and settings.port + 1) if settings.grpc_port is None else settings.grpc_port
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    try:
        return server.add_insecure_port(f"{host}:{port}")
    except RuntimeError as error:
        raise UserError(f"Cannot listen for gRPC on {host} port {port}. Set ROADTRIAGE_GRPC_PORT.") from error


def _database_answers(context: Context) -> bool:
    try:
        with context.database.read() as connection:
            connection.execute(sql.select(1))
    except OutageError:
        return False
    return True
