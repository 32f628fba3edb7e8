"""Ends with 0 only if the faults changed nothing."""

import argparse
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_contracts.status import Status
from roadtriage_core.bus import events
from roadtriage_core.bus.jetstream import wire
from tests.scale.broker import public_sequences
from tests.scale.city import authorise, city, embedded, idle, submit
from tests.scale.faults.faults import ACK_WAIT_S, FAULTS, MAX_IDLE_S
from tests.scale.faults.reports import outcome, real_reports
from tests.servers import PATIENCE_S, ROOT, Bucket, MissingProgramError, Triton, wait_for

MIN_PHOTOS = 3 * len(FAULTS)
STARTED = time.monotonic()


def say(text):
    print(f"{time.monotonic() - STARTED:5.0f} s  {text}", flush=True)


def undisturbed(folder, triton, reports):
    """On the embedded database and bus, so that it shares no fault with the other run."""
    with embedded(folder, triton) as (url, database):
        authorisation = authorise(database)
        for report in reports:
            submit(url, authorisation, report)
        wait_for(lambda: idle(database), "the undisturbed run", PATIENCE_S + 2 * len(reports))
        return outcome(database)


def disturb(running, reports):
    """Gives the ids that ingest acknowledged. One sender keeps the order of arrival the same as in the other run."""
    sender, sent = ThreadPoolExecutor(1), []
    try:
        for number, (name, fault) in enumerate(FAULTS.items()):
            share = reports[number * len(reports) // len(FAULTS) : (number + 1) * len(reports) // len(FAULTS)]

            @cache
            def send(share=tuple(share)):
                sent.extend(sender.submit(submit, running.url("ingest"), running.authorisation, it) for it in share)
                return sent[-1]

            say(name)
            fault(running, send)
            sent[-1].result()
        return [each.result() for each in sent]
    finally:
        sender.shutdown(wait=False, cancel_futures=True)


def judge(running, accepted, expected):
    found = outcome(running.database)
    with running.database.read() as connection:
        public = [event.sequence for event in events.since(connection, 0, PUBLIC_EVENTS, 10**9)]
        dead = events.unfinished(connection, dead=True)
    with suppress(TimeoutError):
        wait_for(lambda: running.nats.stream(wire.PUBLIC)["state"]["messages"] >= len(public), timeout_s=60)
    problems = {
        "lost": [name for name in accepted if found.verdicts.get(name, [Status.PENDING])[0] == Status.PENDING],
        "verdicts differ": _differences(found.verdicts, expected.verdicts),
        "defects differ": _differences(found.defects, expected.defects),
        "priorities differ": [
            pair for pair in zip_longest(found.priorities, expected.priorities) if pair[0] != pair[1]
        ],
        "dead": dead,
        "events astray": [pair for pair in zip_longest(public_sequences(running.nats), public) if pair[0] != pair[1]],
    }
    for name, cases in problems.items():
        for case in cases[:3]:
            say(f"{name}: {case}")
    duplicates = sum(verdict[0] == Status.DUPLICATE for verdict in found.verdicts.values())
    totals = f"{len(FAULTS)} faults, {len(accepted)} accepted, {duplicates} duplicates, {len(found.defects)} defects"
    totals += f", {len(found.priorities)} clusters, {len(public)} events; "
    return not any(problems.values()), totals + ", ".join(f"{len(cases)} {name}" for name, cases in problems.items())


def _differences(found, expected):
    pairs = ((name, found.get(name), expected.get(name)) for name in sorted(found.keys() | expected.keys()))
    return [pair for pair in pairs if pair[1] != pair[2]]


def run(data, count):
    reports = real_reports(data, count)
    with TemporaryDirectory() as folder, Triton() as triton, Bucket() as bucket:
        say(f"{count} photos, undisturbed")
        expected = undisturbed(Path(folder, "undisturbed"), triton, reports)
        say("the same with two replicas of each worker")
        limits = {"ack_wait_s": ACK_WAIT_S, "max_transaction_idle_s": MAX_IDLE_S, "database_connections": 3}
        with city(Path(folder, "disturbed"), triton, 2, bucket=bucket, **limits) as running:
            accepted = disturb(running, reports)
            say("waiting for the backlog")
            with suppress(TimeoutError):  # What is unfinished by then counts as lost.
                wait_for(lambda: idle(running.database), timeout_s=PATIENCE_S + 2 * count)
            return judge(running, accepted, expected)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.scale.faults")
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--data", type=Path, default=os.environ.get("TEST_DATA", ROOT.parent / "shared/data"))
    parser.add_argument("--minutes", type=int, default=45, help="the limit on the whole run")
    options = parser.parse_args()
    if not options.data.is_dir() or not MIN_PHOTOS <= options.photos <= 2500:
        parser.error(f"it needs the real photos in {options.data}, and from {MIN_PHOTOS} to 2500 of them")
    for name in [name for name in os.environ if name.startswith("ROADTRIAGE_")]:
        del os.environ[name]  # They may name somebody's real servers.
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("The run was stopped, or ran out of time."))
    signal.alarm(options.minutes * 60)
    try:
        passed, counts = run(options.data.resolve(), options.photos)
    except MissingProgramError as error:
        sys.exit(f"The run {error}")
    print(counts)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
