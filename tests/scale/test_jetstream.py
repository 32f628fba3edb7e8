"""What only a real broker can get wrong."""

import asyncio
import json
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from roadtriage.v1.events_pb2 import Defect, DefectOpened, RankingChanged
from roadtriage_cli.main import main
from roadtriage_cli.settings import Settings
from roadtriage_core.bus import Lane
from roadtriage_core.bus.jetstream import relay, sweeper, wire
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import open_context
from roadtriage_core.errors import OutageError
from tests.scale.broker import public_sequences, with_client
from tests.scale.work import LIVE, Scripted, log, send, unfinished
from tests.servers import ROOT, Nats, wait_for

RELAYING = [Lane("prioritise", False, 8)]


@pytest.fixture
def replica(tmp_path, running):
    def connect(url, **settings):
        settings = {"data_dir": tmp_path / "data", "nats_url": url, "ack_wait_s": 1} | settings
        return running(closing(open_context(Settings(**settings))))

    return connect


def workers(context, stage):
    return Workers([stage], context.database, context.bus, 1, retry_delays_s=())


def opened(name):
    return DefectOpened(defect=Defect(id=name, damage_class="pothole"))


def test_a_backlog_stays_in_the_broker_and_is_not_repeated(nats, replica):
    context = replica(nats.url)
    send(context, *map(str, range(300)))
    assert context.bus.take([LIVE], 30)
    time.sleep(2)  # Six sweeps.
    stream = nats.stream(wire.WORK)
    assert stream["state"]["last_seq"] == 300
    assert stream["consumer_detail"][0]["num_ack_pending"] <= 2 * LIVE.batch_size


def test_a_handler_slower_than_the_acknowledgement_wait_keeps_its_event(nats, replica):
    stage, contexts = Scripted(lambda _: time.sleep(5)), [replica(nats.url, ack_wait_s=2) for _ in range(2)]
    send(contexts[0], "a")
    with workers(contexts[0], stage), workers(contexts[1], stage):
        wait_for(lambda: not unfinished(contexts[0]))
    assert stage.examined == ["a"]


def test_a_replica_that_stops_hands_its_events_back(nats, replica):
    leaving, staying = replica(nats.url, ack_wait_s=600), replica(nats.url, ack_wait_s=600)
    sent = send(leaving, "a")
    assert leaving.bus.take([LIVE], 30) == sent
    leaving.bus.close()
    assert staying.bus.take([LIVE], 30) == sent


@pytest.mark.parametrize("loss", ["disk", "stream", "consumer"])
def test_work_outlives_the_loss_of_the_brokers(nats, replica, loss):
    context, stage = replica(nats.url), Scripted()
    send(context, *map(str, range(40)))
    context.bus.later(context.bus.take([LIVE], 30), 0)
    if loss == "disk":
        nats.stop()
        shutil.rmtree(nats.data)
        send(context, "while it is down")
        nats.start()
    elif loss == "stream":
        with_client(nats, lambda client: client.jsm().delete_stream(wire.WORK))
    else:
        with_client(nats, lambda client: client.jsm().delete_consumer(wire.WORK, "segment-live"))
    with workers(context, stage):
        wait_for(lambda: not unfinished(context))
    assert len(stage.recorded) == len(set(stage.recorded)) == 40 + (loss == "disk")


def test_a_loss_is_found_behind_an_event_that_waits_for_ever(nats, replica, monkeypatch):
    monkeypatch.setattr(sweeper, "PATIENCE_S", 0.5)

    def examine(name):
        if name == "stuck":
            raise OutageError("no such model")

    context, stage = replica(nats.url), Scripted(examine)
    send(context, "stuck")
    log(context, "lost")
    with workers(context, stage):
        wait_for(lambda: stage.recorded and nats.stream(wire.WORK)["state"]["last_seq"] >= 5)
        wait_for(lambda: nats.stream(wire.WORK)["state"]["messages"] == 1, "the spare copies to go")


def test_dead_letters_are_kept_listed_and_replayed(nats, replica, monkeypatch, capsys):
    context = replica(nats.url)
    good = wire.headers(log(context, RankingChanged())[0])
    photo = good | {"ce-type": "roadtriage.v1.PhotoAccepted"}
    rubbish = [(b"text", None), (b"\xff\xff", photo), (b"", good), (b"", photo | {"ce-sequence": "9" * 30})]

    async def send_rubbish(client):
        await asyncio.gather(*(client.publish("roadtriage.work.segment.live", it[0], headers=it[1]) for it in rubbish))

    with_client(nats, send_rubbish)
    send(context, "bad")
    with workers(context, Scripted(lambda _: 1 / 0)):
        wait_for(lambda: nats.stream(wire.DEAD)["state"]["messages"] == 5)
        wait_for(lambda: nats.stream(wire.WORK)["state"]["messages"] == 0)
    monkeypatch.setenv("ROADTRIAGE_DATA_DIR", str(context.settings.data_dir))
    monkeypatch.setenv("ROADTRIAGE_NATS_URL", nats.url)
    assert main(["dead-letters", "list"]) == 0
    lines = [line.split("\t") for line in capsys.readouterr().out.splitlines()]
    assert lines[0][2:] == ["segment", "'bad'", "ZeroDivisionError('division by zero')"]
    assert [line[0] for line in lines] == ["2", *["undecodable"] * 4]
    assert main(["dead-letters", "replay"]) == 0
    assert [event.subject for event in context.bus.take([LIVE], 30)] == ["bad"]


def test_racing_replicas_publish_each_event_once_and_again_after_a_loss(nats, replica, tmp_path):
    contexts = [replica(nats.url) for _ in range(2)]
    expected = [event.sequence for event in log(contexts[0], "private", *map(opened, "abc"))[1:]]
    for context in contexts:
        context.bus.take(RELAYING, 0)
    wait_for(lambda: public_sequences(nats) == expected)
    shutil.copytree(nats.data, tmp_path / "older")
    expected += [event.sequence for event in log(contexts[0], *[RankingChanged()] * (relay.PAGE + 50))]
    for _ in range(2):
        wait_for(lambda: nats.stream(wire.PUBLIC)["state"]["messages"] >= len(expected))
        assert public_sequences(nats) == expected
        nats.stop()
        shutil.rmtree(nats.data)
        shutil.copytree(tmp_path / "older", nats.data)
        nats.start()


def test_a_stream_of_another_archive_is_named_and_filled_again_once_purged(nats, replica, tmp_path, caplog):
    before = replica(nats.url)
    log(before, opened("a"))
    before.bus.take(RELAYING, 0)
    wait_for(lambda: public_sequences(nats))
    before.bus.close()
    after = replica(nats.url, data_dir=tmp_path / "restored")
    log(after, opened("b"), opened("c"))
    after.bus.take(RELAYING, 0)
    wait_for(lambda: "Purge the stream" in caplog.text)
    with_client(nats, lambda client: client.jsm().purge_stream(wire.PUBLIC))
    wait_for(lambda: public_sequences(nats) == [1, 2])


def test_the_example_subscriber_reads_from_any_point(nats, replica):
    context = replica(nats.url)
    log(context, opened("d-1"), "private", opened("d-2"), RankingChanged(removed_ids=["c-1"]))
    context.bus.take(RELAYING, 0)
    command = [sys.executable, ROOT / "examples/subscriber.py", nats.url, "--after", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as subscriber:
        try:
            lines = [json.loads(subscriber.stdout.readline()) for _ in range(2)]
        finally:
            subscriber.kill()
    assert [(line["sequence"], line["type"], line["data"]) for line in lines] == [
        (3, "roadtriage.v1.DefectOpened", {"defect": {"id": "d-2", "damageClass": "pothole"}}),
        (4, "roadtriage.v1.RankingChanged", {"removedIds": ["c-1"]}),
    ]


def test_a_password_and_certificates_are_used_and_a_refusal_is_named(replica, running, tmp_path):
    key, certificate, both = tmp_path / "key.pem", tmp_path / "certificate.pem", tmp_path / "both.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    command = [*make.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    both.write_text(certificate.read_text() + key.read_text())
    tls = ["--tlsverify", "--tlscert", certificate, "--tlskey", key, "--tlscacert", certificate]
    server = running(Nats("--user", "city", "--pass", "s3/cr@t", *tls))
    files, address = {"nats_ca_file": certificate, "nats_certificate_file": both}, f"127.0.0.1:{server.port}"
    for password, settings, cause in [("hunter2", files, "Authorization"), ("s3%2Fcr%40t", {}, "certificate verify")]:
        with pytest.raises(OutageError, match=f"at tls://{address} .*{cause}") as refusal:
            replica(f"tls://city:{password}@{address}", **settings).bus.check()
        assert password not in str(refusal.value)
    context = replica(f"tls://city:s3%2Fcr%40t@{address}", **files)
    assert send(context, "a") == context.bus.take([LIVE], 30)
