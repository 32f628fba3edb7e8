import json
from unittest.mock import patch

import numpy as np
import sqlalchemy as sql
from hypothesis import given, settings
from hypothesis import strategies as st

from roadtriage.v1.events_pb2 import RankingChanged
from roadtriage.v1.planning_pb2 import CancellationRequested
from roadtriage_cli.batch import Job, run_job
from roadtriage_cli.settings import Settings
from roadtriage_contracts.views.prioritise import RANK_ORDER
from roadtriage_contracts.work_orders import DISPATCHED
from roadtriage_core.geo import distance_m
from roadtriage_dispatch.tables import work_orders
from roadtriage_prioritise import areas, stage
from roadtriage_prioritise.tables import clusters, members
from tests.planning.city import defect, dispatch_of, new_city, ranked_ids

# Neighbourhoods of many sizes, so that stops, chains and clusters lie across the cuts.
METRES = st.builds(
    lambda block, step, steps: block * 700 + step * steps,
    st.integers(0, 3),
    st.sampled_from([0, 9, 25, 110]),
    st.integers(0, 8),
)
CHANGE = st.builds(
    defect,
    st.integers(0, 30),
    METRES,
    METRES.map(lambda metres: metres / 3),
    state=st.sampled_from(["open", "open", "open", "repaired"]),
    damage_class=st.sampled_from(["pothole", "transverse_crack"]),
)
# Each round: changes, how many of their events are held back, a deed, and how many transactions run before the next.
ROUND = st.tuples(
    st.lists(CHANGE, min_size=4, max_size=20, unique_by=lambda row: row["id"]),
    st.integers(0, 3),
    st.sampled_from([None, None, "dispatch", "cancel"]),
    st.sampled_from([0, 1, 2, 50]),
)


def scattered(count, size_m, seed=0):
    return [defect(n, *xy) for n, xy in enumerate(np.random.default_rng(seed).uniform(0, size_m, (count, 2)))]


@settings(max_examples=25)
@given(st.lists(ROUND, min_size=2, max_size=6), st.integers(2, 9))
def test_any_history_ends_in_the_ranking_afresh(rounds, max_defects):
    with patch.object(areas, "MAX_DEFECTS", max_defects), new_city() as city, new_city() as afresh:
        latest, late = {}, []
        for rows, held_back, deed, steps in rounds:
            latest |= {row["id"]: row for row in rows}
            messages = late + city.write(rows)
            late = messages[len(messages) - held_back :]
            city.queue(*messages[: len(messages) - held_back])
            if deed == "dispatch" and (placed := [ids for name, ids in city.members().items() if name]):
                city.queue(dispatch_of(city, placed[0][0]))
            if deed == "cancel" and (orders := city.rows(sql.select(work_orders.c.id))):
                city.queue(CancellationRequested(work_order_id=orders[-1].id))
            for _ in range(steps):
                city.workers.step()
        city.send(*late)

        sent = [stop.current_id for stop in city.rows(DISPATCHED)]
        waiting = [row for row in latest.values() if row["state"] == "open" and row["id"] not in sent]
        afresh.put(*waiting)
        assert len(sent) == len(set(sent))
        assert ranked_ids(city) == {row["id"]: 1 for row in waiting}
        assert city.ranking() == afresh.ranking()

        followed, ended = {}, set()  # A subscriber arrives at the same, and never sees an id come back.
        for event in city.events(RankingChanged):
            followed |= {score.id: score.priority for score in event.changed}
            assert ended.isdisjoint(score.id for score in event.changed)
            ended |= set(event.removed_ids)
        stored = dict(city.rows(sql.select(clusters.c.id, clusters.c.priority)))
        assert {name: priority for name, priority in followed.items() if name not in ended} == stored


def test_the_default_is_the_papers_formula(city):
    classes = ["longitudinal_crack", "pothole", "alligator_crack", "pothole", "transverse_crack"]
    near = [defect(n, 10 * n, damage_class=name, confidence=n / 10) for n, name in enumerate(classes)]
    city.put(*near, defect(9, 5000, damage_class="concrete_crack"))
    first, second = city.rows(sql.select(clusters).order_by(*RANK_ORDER))
    assert (first.priority, second.priority) == (1.7, 0.3)
    assert first.terms[:2] == [
        {"name": "pothole", "count": 2, "value": 1.2},
        {"name": "alligator_crack", "count": 1, "value": 0.3},
    ]
    assert city.members()[first.id] == ["d-3", "d-1", "d-2", "d-4", "d-0"]


def test_an_id_stays_with_most_of_its_members_and_is_never_used_again(city):
    city.put(*(defect(n, 10 * n) for n in range(5)))
    (first,) = city.members()
    city.put(defect(5, 50), defect(0, 9000), defect(1, 9010))
    assert city.members()[first] == ["d-2", "d-3", "d-4", "d-5"]
    used = set(city.members())
    city.put(*(defect(n, 0, state="repaired") for n in range(6)))
    assert city.ranking() == {}
    city.put(*(defect(n, 10 * n) for n in range(5)))
    assert len(city.members()) == 1
    assert used.isdisjoint(city.members())


def test_ids_outlast_the_halving_and_joining_of_their_area(city, monkeypatch):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 12)
    city.put(*(defect(n, 20_000 * (n // 3) + n) for n in range(12)))
    before = city.members()
    city.put(defect(99, 300_000))
    assert before.items() < city.members().items()
    city.put(defect(99, 300_000, state="repaired"))
    assert city.members() == before


def test_a_change_that_moves_nothing_announces_nothing(city):
    city.put(*scattered(20, 3000))
    announced = len(city.events(RankingChanged))
    city.put(*scattered(20, 3000))
    assert len(city.events(RankingChanged)) == announced > 0


def test_an_import_is_ranked_in_short_transactions_and_a_new_defect_does_not_wait_for_it(city, monkeypatch):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 5)
    city.queue(*city.write(scattered(100, 20_000)))
    placed = sql.select(members.c.defect_id).where(members.c.cluster_id.is_not(None))
    city.workers.step()
    assert 5 <= len(city.rows(placed)) < 10
    city.queue(*city.write([defect(999, 19_999, 19_999)]))
    city.workers.step()
    assert ("d-999",) in city.rows(placed)
    assert len(city.rows(placed)) < 20


def test_kmeans_clusters_all_defects_at_once_and_at_any_width(monkeypatch):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 5)
    with new_city(clustering="kmeans") as city:
        city.put(*(defect(n, 80_000 * (n % 2) + 150 * n) for n in range(24)))
        assert sorted(map(len, city.ranking())) == [12, 12]


def test_houstons_requests_make_clusters_that_a_crew_can_use(data, tmp_path):
    folder = tmp_path / "out"
    run_job(Job([data / "requests" / "houston_2019.csv"], folder, include_closed=True), Settings())
    reports = [json.loads(line) for line in (folder / "reports.jsonl").read_text().splitlines()]
    points, outlines = (json.loads((folder / f"{n}.geojson").read_text())["features"] for n in ("defects", "clusters"))
    lat_lon = {point["id"]: point["geometry"]["coordinates"][::-1] for point in points}
    groups = [outline["properties"]["defect_ids"] for outline in outlines]
    assert len(reports) == 5750
    assert all(len(report["defect_ids"]) == 1 and report["defect_ids"][0] in lat_lon for report in reports)
    assert sorted(name for group in groups for name in group) == sorted(lat_lon)
    positions = [np.array([lat_lon[name] for name in group]) for group in groups]
    assert max(distance_m(each[:, None], each[None]).max() for each in positions) <= 1000
    assert sum(len(group) for group in groups if len(group) >= 3) >= 0.85 * len(lat_lon)


def test_in_a_rush_areas_take_turns_and_the_stage_stops_resting_when_one_has_waited(city, monkeypatch):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 4)
    corners = [(0, 0), (90_000, 0), (0, 90_000)]
    city.put(*(defect(f"{x}-{y}-{n}", x + n, y) for x, y in corners for n in range(4)))
    monkeypatch.setattr(stage, "MAX_WAIT_S", 0)
    for hot, kind in zip(corners, ("alligator_crack", "transverse_crack", "pothole"), strict=True):
        rested = []
        for changed in (corners, [hot], [hot]):  # Whichever area keeps changing, the others get their turn.
            city.queue(*city.write([defect(f"{x}-{y}-0", x, y, damage_class=kind) for x, y in changed]))
            city.workers.step()
            rested.append(city.stage.debounce)
        assert all(kind in city.terms()[f"d-{x}-{y}-0"] for x, y in corners)
        assert rested[:2] == [False, False]
        city.send()
        assert city.stage.debounce
