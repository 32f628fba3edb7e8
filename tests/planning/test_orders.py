"""Work orders against the real dedupe, whose merges, splits and closings they must survive."""

import uuid
from datetime import UTC, datetime

import pytest
import sqlalchemy as sql

from roadtriage.v1.decisions_pb2 import DecisionMade
from roadtriage.v1.events_pb2 import Defect, DefectChanged
from roadtriage.v1.planning_pb2 import CancellationRequested, CompletionRequested
from roadtriage_contracts.work_orders import DISPATCHED
from roadtriage_core.bus import events
from roadtriage_dedupe.tables import defects
from roadtriage_dispatch.tables import stops, work_orders
from tests.planning.city import at, defect, dispatch_of, ranked_ids


def report(pipeline, east_m):
    report_id = pipeline.submit(sender_id=uuid.uuid4().hex, taken_at=datetime.now(UTC), **at(east_m))
    return pipeline.report(report_id)["defect_ids"][0]


def completion(order_id="w-1", outcome="repaired", **fields):
    return CompletionRequested(actor="ada", work_order_id=order_id, outcome=outcome, at=datetime.now(UTC), **fields)


def states(pipeline):
    return dict(pipeline.rows(sql.select(defects.c.id, defects.c.state)))


def test_dispatched_defects_leave_the_ranking_and_a_new_neighbour_does_not_join_them(city):
    city.put(defect(1, 0), defect(2, 200), defect(3, 100), defect(4, 9000))
    city.send(dispatch_of(city, "d-1"))
    frozen = city.rows(sql.select(stops).order_by(stops.c.position))
    assert [stop.defect_id for stop in frozen] in (["d-1", "d-3", "d-2"], ["d-2", "d-3", "d-1"])
    assert city.rows(sql.select(work_orders.c.priority, work_orders.c.length_m)) == [(1.8, 200)]
    city.put(defect(5, 50), defect(1, 30, damage_class="alligator_crack"))
    assert set(city.ranking()) == {("d-4",), ("d-5",)}
    assert city.rows(sql.select(stops).order_by(stops.c.position)) == frozen


@pytest.mark.parametrize("change", [defect(3, 20), defect(2, 10, state="repaired"), defect(2, 9000)])
def test_a_cluster_that_has_changed_is_refused(city, change):
    city.put(defect(1, 0), defect(2, 10))
    request = dispatch_of(city, "d-1")
    city.put(change)
    city.send(request)
    assert city.rows(sql.select(work_orders)) == []


def test_a_closing_whose_event_is_still_on_the_way_is_a_change_too(city):
    city.put(defect(1, 0), defect(2, 10))
    city.write([defect(2, 10, state="repaired")])
    city.send(dispatch_of(city, "d-1"))
    assert city.rows(sql.select(work_orders)) == []


def test_two_requests_for_one_cluster_make_one_order(city):
    city.put(defect(1, 0), defect(2, 10))
    first, second = dispatch_of(city, "d-1"), dispatch_of(city, "d-1", "bo")
    city.send(first, second)
    city.send(CancellationRequested(work_order_id="w-1"), second)
    assert city.rows(sql.select(work_orders.c.created_by)) == [("ada",)]


def test_cancelling_returns_what_is_still_open(city):
    city.put(defect(1, 0), defect(2, 10))
    city.send(dispatch_of(city, "d-1"))
    city.put(defect(2, 10, state="no_action"))
    city.send(CancellationRequested(work_order_id="w-1"), completion())
    assert set(city.ranking()) == {("d-1",)}
    assert (city.rows(sql.select(work_orders.c.state)), city.events(DecisionMade)) == ([("cancelled",)], [])


def test_a_repaired_defect_stays_out_while_dedupe_has_yet_to_close_it(city):
    city.put(defect(1, 0))
    city.send(dispatch_of(city, "d-1"), completion(), completion())
    city.send(DefectChanged(defect=Defect(id="d-1")))
    assert (city.ranking(), len(city.events(DecisionMade))) == ({}, 1)


def test_each_outcome_closes_its_defect_and_work_not_done_returns(pipeline):
    a, b, c, d = (report(pipeline, 10 * n) for n in range(4))
    pipeline.send(dispatch_of(pipeline, a))
    pipeline.decide(close={"defect_id": d, "outcome": "dismissed"})
    pipeline.send(completion(outcomes={b: "not_ours", c: "not_done"}))
    assert states(pipeline) == {a: "repaired", b: "not_ours", c: "open", d: "dismissed"}
    assert (set(ranked_ids(pipeline)), pipeline.rows(DISPATCHED)) == ({c}, [])
    pipeline.decide(reopen={"defect_id": b})
    recurrence = report(pipeline, 0)
    assert set(ranked_ids(pipeline)) == {b, c, recurrence}
    assert recurrence != a


def test_a_defect_reopened_before_prioritise_saw_it_closed_returns(pipeline):
    a = report(pipeline, 0)
    pipeline.send(dispatch_of(pipeline, a))
    with pipeline.context.database.write() as connection:
        pipeline.context.bus.publish(events.append(connection, [completion()]))
    pipeline.workers.step()
    pipeline.decide(reopen={"defect_id": a})  # Dedupe takes the closing and this in one batch.
    assert set(ranked_ids(pipeline)) == {a}


@pytest.mark.parametrize("sent", [0, 1], ids=["the survivor", "the merged one"])
@pytest.mark.parametrize("end", ["complete", "cancel", "split"])
def test_a_defect_merged_with_a_dispatched_one_is_with_the_same_crew(pipeline, sent, end):
    pair = [report(pipeline, 0), report(pipeline, 5000)]
    second_report = next(each for each in pipeline.defects() if each["id"] == pair[1])["report_ids"]
    pipeline.send(dispatch_of(pipeline, pair[sent]))
    pipeline.decide(merge={"defect_ids": pair})
    assert ranked_ids(pipeline) == {}
    assert [(stop.defect_id, stop.current_id) for stop in pipeline.rows(DISPATCHED)] == [(pair[sent], pair[0])]
    if end == "complete":
        pipeline.send(completion())
        assert (states(pipeline)[pair[0]], ranked_ids(pipeline)) == ("repaired", {})
    elif end == "cancel":
        pipeline.send(CancellationRequested(work_order_id="w-1"))
        assert set(ranked_ids(pipeline)) == {pair[0]}
    else:
        pipeline.decide(split={"defect_id": pair[0], "report_ids": second_report})
        assert set(ranked_ids(pipeline)) == {pair[1 - sent]}
        assert [stop.current_id for stop in pipeline.rows(DISPATCHED)] == [pair[sent]]


def test_a_defect_that_two_orders_hold_returns_only_when_both_let_go(pipeline):
    pair = [report(pipeline, 0), report(pipeline, 5000)]
    pipeline.send(*(dispatch_of(pipeline, each) for each in pair))
    pipeline.decide(merge={"defect_ids": pair})
    pipeline.send(CancellationRequested(work_order_id="w-1"))
    assert ranked_ids(pipeline) == {}
    pipeline.send(completion("w-2", "not_done"))
    assert set(ranked_ids(pipeline)) == {pair[0]}


@pytest.mark.parametrize(
    ("outcomes", "state"), [(("duplicate", "repaired"), "repaired"), (("repaired", "not_done"), "open")]
)
def test_two_stops_that_became_one_defect_get_one_outcome(pipeline, outcomes, state):
    pair = [report(pipeline, 0), report(pipeline, 10)]
    pipeline.send(dispatch_of(pipeline, pair[0]))
    pipeline.decide(merge={"defect_ids": pair})
    pipeline.send(completion(outcomes=dict(zip(pair, outcomes, strict=True))))
    assert states(pipeline)[pair[0]] == state
