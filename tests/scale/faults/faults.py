"""The faults. Each is given a function that starts sending its share of the reports, and proves that it struck."""

import shutil
import signal
import time
import uuid
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread

import httpx
import psycopg

from roadtriage_core.jetstream import wire
from tests.scale.broker import with_client
from tests.servers import answers, http, wait_for

ACK_WAIT_S = 3
WRITES = {
    "ingest": "reports",
    "segment": "segmentations",
    "detect": "inspections",
    "dedupe": "placements",
    "prioritise": "stale_areas",
    "console": "credentials",
}


@contextmanager
def in_mid_transaction(city, name, send):
    """Locks a table that the service writes, and goes on once the service is waiting for it."""
    waiting = f"SELECT 1 FROM pg_locks WHERE NOT granted AND relation = '{WRITES[name]}'::regclass"
    connection = psycopg.connect(city.database_url)
    try:
        connection.execute(f"LOCK TABLE {WRITES[name]} IN EXCLUSIVE MODE")
        send()
        if name == "console":
            Thread(target=_make_a_key, args=[city]).start()
        wait_for(lambda: connection.execute(waiting).fetchone(), f"{name} to be in a transaction")
        yield
    finally:
        connection.close()


def kill(name, city, send):
    with in_mid_transaction(city, name, send):
        for replica in city.replicas[name]:
            replica.stop()
    _start(city.replicas[name])


def kill_nats(city, send):
    with in_mid_transaction(city, "segment", send):
        city.nats.stop()
    time.sleep(ACK_WAIT_S)
    city.nats.start()


def roll_nats_back(city, send):
    """It forgets messages that it has acknowledged, and repeats others that are done."""
    older = city.nats.folder / "older"
    with _frozen(city.replicas["detect"]):
        city.nats.process.send_signal(signal.SIGSTOP)
        shutil.copytree(city.nats.data, older)
        city.nats.process.send_signal(signal.SIGCONT)
        before = _waiting_for_detect(city)
        send()
        wait_for(lambda: _waiting_for_detect(city) > before, "messages that the copy lacks")
        city.nats.stop()
        shutil.rmtree(city.nats.data)
        older.rename(city.nats.data)
        city.nats.start()


def restart_postgres(city, send):
    with in_mid_transaction(city, "dedupe", send):
        city.postgres.stop()
    time.sleep(ACK_WAIT_S)
    city.postgres.start()
    city.database.close()


def stop_triton(city, send):
    city.triton.stop()
    _until_segment_has_failed(city, send)
    city.triton.start()


def break_triton(city, send):
    for fault in ("error", "empty"):
        city.triton.fault.write_text(fault)
        _until_segment_has_failed(city, send)
        assert city.triton.ready() and not city.replicas["detect"][0].ready()
    city.triton.fault.unlink()


def cut_index_short(city, send):
    index = city.folder / "pictures.faiss"
    wait_for(index.exists, "a snapshot of the index")
    for replica in city.replicas["dedupe"]:
        replica.stop()
    index.write_bytes(index.read_bytes()[: index.stat().st_size // 2])
    _start(city.replicas["dedupe"])
    send()
    wait_for(lambda: any("is damaged" in it.log.read_text() for it in city.replicas["dedupe"]), "dedupe to notice")


def send_rubbish(city, send):
    send()
    with_client(city.nats, lambda client: client.jetstream().publish("roadtriage.work.detect.live", b"\xff\x00\xff"))
    wait_for(lambda: city.nats.stream(wire.DEAD)["state"]["messages"], "the dead letter")


def outlast_the_acknowledgement_wait(city, send):
    """First a slow handler, which reports its progress; then frozen ones, whose events are delivered again."""
    with in_mid_transaction(city, "detect", send):
        time.sleep(ACK_WAIT_S * 1.5)
        with _frozen(city.replicas["detect"]):
            time.sleep(ACK_WAIT_S * 1.5)


FAULTS = {f"SIGKILL {name} in a transaction": partial(kill, name) for name in WRITES} | {
    "NATS is killed": kill_nats,
    "NATS restarts from older data": roll_nats_back,
    "PostgreSQL restarts": restart_postgres,
    "Triton stops": stop_triton,
    "Triton is ready and fails every inference": break_triton,
    "the FAISS file is cut short": cut_index_short,
    "an undecodable message arrives": send_rubbish,
    "a handler outlasts the acknowledgement wait": outlast_the_acknowledgement_wait,
}


def _start(replicas):
    for replica in replicas:
        replica.launch()
    for replica in replicas:
        replica.wait_until_ready()


@contextmanager
def _frozen(replicas):
    for replica in replicas:
        replica.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for replica in replicas:
            replica.process.send_signal(signal.SIGCONT)


def _make_a_key(city):
    wanted = {"name": uuid.uuid4().hex, "scopes": ["read"]}
    wait_for(lambda: answers(f"{city.url('console')}/report"))
    with suppress(httpx.TransportError):
        http.post(f"{city.url('console')}/api/v1/keys", headers=city.authorisation, json=wanted)


def _waiting_for_detect(city):
    consumer = next(it for it in city.nats.stream(wire.WORK)["consumer_detail"] if it["name"] == "detect-live")
    return consumer["num_pending"] + consumer["num_ack_pending"]


def _until_segment_has_failed(city, send):
    def delayed():
        lines = (line for replica in city.replicas["segment"] for line in replica.get("/metrics").text.splitlines())
        return sum(float(it.split()[-1]) for it in lines if it.startswith('roadtriage_deliveries_total{outcome="del'))

    before = delayed()
    send()
    wait_for(lambda: delayed() > before, "segment to meet the outage")
