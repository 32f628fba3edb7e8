"""What both back ends of the bus promise, alone and under the workers."""

import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from roadtriage.v1.events_pb2 import DefectOpened
from roadtriage_cli.settings import Settings
from roadtriage_core.bus import dead_letters, worker
from roadtriage_core.bus.tables import events, tasks
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import open_context
from roadtriage_core.errors import OutageError, UserError
from tests.scale.work import BACKGROUND, LIVE, Scripted, log, send, unfinished
from tests.servers import wait_for


@pytest.fixture(params=["local", "nats"])
def context(request, tmp_path, running, monkeypatch):
    monkeypatch.setattr(worker, "OUTAGE_DELAY_S", 0.05)
    url = request.getfixturevalue("nats").url if request.param == "nats" else None
    return running(closing(open_context(Settings(data_dir=tmp_path, nats_url=url, ack_wait_s=1))))


def work(context, stage, until, threads=1):
    with Workers([stage], context.database, context.bus, threads, retry_delays_s=(0.01, 0.01)):
        wait_for(until)


def test_events_arrive_whole_in_order_and_in_bounded_batches(context):
    sent = send(context, *(f'straße "{number}" 100%\r\nX: y' for number in range(20)))
    batches = []
    while sum(map(len, batches)) < len(sent):
        batches.append(context.bus.take([LIVE], 30))
    assert [event for batch in batches for event in batch] == sent
    assert max(map(len, batches)) == LIVE.batch_size


def test_a_lane_gets_only_its_own_events(context):
    slow, quick = send(context, "import", background=True), send(context, "citizen")
    assert context.bus.take([LIVE], 30) == quick
    assert context.bus.take([BACKGROUND], 30) == slow


@pytest.mark.parametrize("delay_s", [0, 0.3])
def test_an_event_put_off_comes_back_no_sooner(context, delay_s):
    sent = send(context, "a")
    taken, put_off_at = context.bus.take([LIVE], 30), time.monotonic()
    context.bus.later(taken, delay_s)
    assert context.bus.take([LIVE], 30) == sent
    assert time.monotonic() >= put_off_at + delay_s


def test_a_closed_bus_gives_nothing_and_takes_anything(context):
    context.bus.close()
    send(context, "a")
    assert context.bus.take([LIVE], 30) == []


def test_twice_is_once(context):
    stage, sent = Scripted(), send(context, *"abc")
    context.bus.publish(sent + sent)
    send(context, "last")
    work(context, stage, lambda: not unfinished(context), threads=3)
    assert sorted(stage.recorded) == ["a", "b", "c", "last"]


def test_work_that_was_never_published_is_driven_from_the_log(context):
    stage = Scripted()
    log(context, "a")
    log(context, "b", background=True)
    work(context, stage, lambda: not unfinished(context))
    assert sorted(stage.recorded) == ["a", "b"]


@pytest.mark.parametrize("step", ["examine", "record"])
def test_an_outage_uses_no_try(context, step):
    def down_for_a_while(_):
        assert [task.tries for task in unfinished(context)] == [0]
        if len(stage.examined) < 6:
            raise OutageError("down")

    stage = Scripted(**{step: down_for_a_while})
    send(context, "a")
    work(context, stage, lambda: not any(not task.dead for task in unfinished(context)))
    assert stage.recorded == ["a"]


def test_an_event_whose_model_is_missing_holds_up_no_other(context):
    def examine(name):
        if name == "bridge":
            raise OutageError("no such model")

    stage = Scripted(examine)
    send(context, "a", "bridge", "b")
    work(context, stage, lambda: len(stage.recorded) == 2)
    assert [(task.sequence, task.tries) for task in unfinished(context)] == [(2, 0)]


@pytest.mark.parametrize("step", ["examine", "record"])
def test_a_failing_event_dies_alone_and_can_be_replayed(context, step):
    broken = {"bad"}

    def fail(names):
        if any(name in names for name in broken):
            raise ValueError("a bug")

    stage = Scripted(**{step: fail})
    send(context, "a", "bad", "c")
    work(context, stage, lambda: [task.dead for task in unfinished(context)] == [True])
    assert (sorted(stage.recorded), unfinished(context)[0].tries) == (["a", "c"], 3)
    assert [(it.event.subject, it.error) for it in dead_letters.letters(context)] == [("bad", "ValueError('a bug')")]
    with pytest.raises(UserError, match="no dead letter 1"):
        dead_letters.replay(context, [1, 2])
    broken.clear()
    dead_letters.replay(context, [2])
    work(context, stage, lambda: not unfinished(context))
    assert stage.recorded[2:] == ["bad"]


def test_a_slow_import_gives_way_after_each_event(context, monkeypatch):
    monkeypatch.setattr(worker, "BACKGROUND_SLICE_S", -1)
    batches = []
    send(context, *"abc", background=True)
    work(context, Scripted(record=batches.append), lambda: not unfinished(context))
    assert batches == [["a"], ["b"], ["c"]]


def test_a_message_from_before_a_restore_is_not_taken_for_its_successor(context):
    stale = log(context, "forgotten")
    with context.database.write() as connection:
        connection.execute(tasks.delete())
        connection.execute(events.delete())
    stage, fresh = Scripted(), log(context, "new")
    assert stale[0].sequence == fresh[0].sequence
    context.bus.publish(stale + fresh)
    work(context, stage, lambda: not unfinished(context))
    assert stage.recorded == ["new"]


def test_a_rush_is_ranked_in_few_batches_and_a_lone_change_at_once(context, monkeypatch):
    monkeypatch.setattr(worker, "DEBOUNCE_PER_EVENT_S", 600)
    monkeypatch.setattr(worker, "MAX_DEBOUNCE_S", 600)
    batches = []
    stage = SimpleNamespace(name="prioritise", batch_size=100, examine=id, debounce=True)
    stage.record = lambda _, findings: batches.append(len(findings)) or []
    with Workers([stage], context.database, context.bus, 1):
        for count in (1, 2):
            send(context, DefectOpened())
            wait_for(lambda count=count: len(batches) == count)
        send(context, *[DefectOpened()] * 50)
        wait_for(lambda: max(batches) > 1)
        send(context, DefectOpened())
        time.sleep(0.3)
        assert batches[:2] == [1, 1]
        assert sum(batches) < 53
        stage.debounce = False
        wait_for(lambda: sum(batches) == 53)
