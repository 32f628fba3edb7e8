from contextlib import suppress
from dataclasses import replace

import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from roadtriage.subscriptions import DEFECT_EVENTS
from roadtriage.v1 import api_pb2 as api
from roadtriage.v1.api_pb2_grpc import IntakeServiceStub, TriageServiceStub
from roadtriage_core.bus import events
from roadtriage_core.database.shared_tables import credentials
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.web import rpc
from tests.interfaces.support import RANKED, close, decide, eventually, new_photo, new_place, progress
from tests.serving import serving


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.grpc_address) as opened:
        yield opened


def calling(channel, token):
    stubs = vars(IntakeServiceStub(channel)) | vars(TriageServiceStub(channel))
    metadata = [("authorization", f"Bearer {token}")] if token else []
    return lambda name, /, **fields: stubs[name](getattr(api, f"{name}Request")(**fields), 120, metadata)


@pytest.fixture
def call(server, channel):
    return calling(channel, server.token)


def failure(call, name, /, **fields):
    with pytest.raises(grpc.RpcError) as raised:
        next(call(name, **fields))
    return raised.value.code(), raised.value.details()


def test_a_report_is_submitted_once_and_followed_to_its_cluster(server, call):
    fields = {"idempotency_key": "by-grpc", "photo": new_photo(), "position": new_place(), "description": "a\0b"}
    sent, again = call("SubmitReport", **fields), call("SubmitReport", **fields)
    assert (sent.repeat, again.repeat, again.id) == (False, True, sent.id)
    assert failure(call, "SubmitReport", **fields | {"name": "Other"})[0] == StatusCode.ALREADY_EXISTS
    server.settle()
    report = call("GetReport", id=sent.id)
    assert report.stage in RANKED and report.position.lat == fields["position"]["lat"]
    defect = call("GetDefect", id=report.defects[0].id)
    assert defect.report_ids == [sent.id]
    ranked = {each.cluster.id: each for each in call("ListClusters", page_size=1000).clusters}
    assert defect.defect.id in ranked[defect.cluster_id].defect_ids


def test_pages_of_clusters_join_up(server, call):
    for claimed in ("transverse_crack", "pothole", "pothole"):
        server.submit(**new_place(), claimed=claimed)
    whole, first = call("ListClusters", page_size=1000), call("ListClusters", page_size=2)
    rest = call("ListClusters", page_size=1000, page_token=first.next_page_token)
    assert [*first.clusters, *rest.clusters] == list(whole.clusters) and rest.next_page_token == ""
    assert [each.rank for each in whole.clusters] == list(range(1, len(whole.clusters) + 1))
    priorities = [each.cluster.priority for each in whole.clusters]
    assert priorities == sorted(priorities, reverse=True)


def test_a_merged_id_gives_the_survivor(server, call):
    ids = [progress(server, server.submit(**new_place()))["defects"][0]["id"] for _ in range(2)]
    decide(server, merge={"defect_ids": ids})
    assert call("GetDefect", id=ids[0]) == call("GetDefect", id=ids[1])


@pytest.mark.parametrize(
    ("name", "fields", "code", "named"),
    [
        ("SubmitReport", {}, StatusCode.INVALID_ARGUMENT, "lat"),
        ("SubmitReport", {"position": {"lat": 1, "lon": 200}}, StatusCode.INVALID_ARGUMENT, "lon"),
        ("SubmitReport", {"photo": b"text"}, StatusCode.INVALID_ARGUMENT, "photo"),
        ("SubmitReport", {"taken_at": {"seconds": 2**60}}, StatusCode.INVALID_ARGUMENT, "taken_at"),
        ("GetReport", {"id": "\0"}, StatusCode.NOT_FOUND, "report"),
        ("GetDefect", {"id": "\0"}, StatusCode.NOT_FOUND, "defect"),
        ("ListClusters", {"page_token": "next"}, StatusCode.INVALID_ARGUMENT, "page_token"),
        ("StreamDefectEvents", {"cursor": 2**60}, StatusCode.INVALID_ARGUMENT, "cursor"),
    ],
)
def test_a_bad_call_names_its_cause(call, name, fields, code, named):
    got, details = failure(call, name, **fields)
    assert got == code and named in details


@pytest.mark.parametrize(
    "name", [it.name for service in api.DESCRIPTOR.services_by_name.values() for it in service.methods]
)
def test_every_call_needs_a_credential(server, channel, name):
    tokens = (None, "wrong", server.key())
    codes = [failure(calling(channel, token), name)[0] for token in tokens]
    assert codes == [StatusCode.UNAUTHENTICATED, StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED]


def test_a_stream_goes_on_from_its_cursor(server, call):
    server.settle()
    stream = call("StreamDefectEvents", cursor=call("ListClusters").cursor)
    close(server, server.submit(**new_place()), "repaired")
    opened, repaired = next(stream), next(stream)
    assert opened.opened.defect.id == repaired.repaired.defect.id != ""
    assert next(call("StreamDefectEvents", cursor=opened.cursor)) == repaired


def test_a_stream_can_carry_every_defect_event():
    carried = api.StreamDefectEventsResponse.DESCRIPTOR.oneofs_by_name["event"].fields
    assert {field.message_type for field in carried} == {kind.DESCRIPTOR for kind in DEFECT_EVENTS}


def test_revoking_a_key_ends_its_stream(server, channel, call):
    stream = calling(channel, server.key("read", name="revoked"))("StreamDefectEvents")
    stream.initial_metadata()
    with server.context.database.write() as connection:
        connection.execute(credentials.delete().where(credentials.c.name == "revoked"))
    with pytest.raises(grpc.RpcError) as raised:
        list(stream)
    assert raised.value.code() == StatusCode.UNAUTHENTICATED


def test_open_streams_starve_no_other_call(tmp_path):
    with serving(tmp_path, ["console"]) as server, grpc.insecure_channel(server.grpc_address) as channel:
        call = calling(channel, server.token)
        streams = [call("StreamDefectEvents") for _ in range(rpc.MAX_STREAMS)]
        for stream in streams:
            stream.initial_metadata()
        assert failure(call, "StreamDefectEvents")[0] == StatusCode.RESOURCE_EXHAUSTED
        assert call("ListClusters").clusters == []
        streams.pop().cancel()
        with server.context.database.write() as connection:
            events.append(connection, [DEFECT_EVENTS[0]()])

        def heard():
            with suppress(grpc.RpcError):
                return next(call("StreamDefectEvents")).HasField("opened")

        eventually(heard)


def test_reflection_describes_the_services(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    assert {"roadtriage.v1.IntakeService", "grpc.health.v1.Health"} <= set(database.get_services())
    assert "GetDefect" in DescriptorPool(database).FindServiceByName("roadtriage.v1.TriageService").methods_by_name


def test_health_follows_the_database(pipeline, monkeypatch):
    def down():
        raise OutageError("The database is down.")

    monkeypatch.setattr(rpc, "PROBE_S", 0.02)
    context = replace(pipeline.context, settings=pipeline.context.settings.model_copy(update={"port": 0}))
    with rpc.serving(context, []) as port, grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        changes = HealthStub(channel).Watch(HealthCheckRequest(), timeout=60)
        assert next(changes).status == HealthCheckResponse.SERVING
        monkeypatch.setattr(context.database, "read", down)
        assert next(changes).status == HealthCheckResponse.NOT_SERVING


def test_a_port_in_use_is_named(server, tmp_path):
    port = server.grpc_address.rpartition(":")[2]
    with pytest.raises(UserError, match=port), serving(tmp_path, ["ingest"], grpc_port=port):
        pass
