import csv
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.condition import drive
from roadtriage_contracts.city import city_map
from roadtriage_core.context import Context
from roadtriage_core.geo.camera import Camera, offset_m
from roadtriage_streets.condition import deducts
from roadtriage_streets.condition.map_matching import match_drive
from roadtriage_streets.condition.views import Frame, Measured, score_segments
from tests.console.calls import get
from tests.dispatch.calls import call
from tests.painted import CrackModel, PaintModel
from tests.serving import WITHOUT_MODELS, serving
from tests.streets.surveys import DARK, road, survey
from tests.streets.town import DISTRICTS, ORIGIN, STREETS, at, load

OVERLAY = {"name": "overlay", "condition_from": 0, "condition_below": 90, "condition_after": 95, "cost_per_m2": 20}
COSTS = [([name], pytest.approx(20_000, abs=5)) for name in ("Elm-0", "Elm-1")]
NOON = datetime(2026, 5, 1, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data"), WITHOUT_MODELS) as server:
        load(server, "streets", STREETS)
        return city_map(server.context).streets


def by_id(streets, frames, measured=()):
    return {streets.ids[at]: score for at, score in score_segments(streets, frames, measured).items()}


def test_a_drive_is_matched_as_a_path(streets):
    drives = [drive(streets, np.random.default_rng(seed), 6, 0) for seed in range(3)]
    right = np.concatenate([match_drive(streets, xy_m, times_s).segment == truth for xy_m, times_s, truth in drives])
    nearest = np.concatenate([streets.nearest(xy_m, 50).segment == truth for xy_m, _, truth in drives])
    assert right.mean() > 0.96 > nearest.mean()


@given(st.sampled_from([1, 2.5, 5, 10]), st.floats(2, 20), st.integers(1, 2))
def test_speed_spacing_and_a_second_pass_do_not_change_the_score(streets, spacing_m, speed_m_s, passes):
    def frame(lap, east_m):
        time, cracked = NOON + timedelta(hours=lap, seconds=east_m / speed_m_s), 0.1 * (20 <= east_m < 60)
        return Frame("", time, tuple(at(east_m, 1).values()), (4, 3), None, np.array([0, 0, cracked, 0]))

    scores = by_id(streets, [frame(lap, east_m) for lap in range(passes) for east_m in np.arange(0, 190, spacing_m)])
    assert scores["Elm-0"].condition == pytest.approx(deducts.condition(np.array([0, 0, 0.04, 0])), abs=1.5)
    assert scores["Elm-1"].condition == 100
    assert {name for name, it in scores.items() if it.condition is not None} == {"Elm-0", "Elm-1"}


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4), st.integers(0, 3), st.floats(0, 1))
def test_more_damage_never_raises_the_score(densities, which, more):
    worse = np.add(densities, np.eye(4)[which] * more)
    assert 0 <= deducts.condition(worse) <= deducts.condition(np.array(densities)) <= 100


def test_a_drone_scores_what_it_flew_over_by_the_measured_damage(streets):
    camera = Camera(40, 0, -90, 0, 0.7)
    frames = [Frame("", NOON, tuple(at(east_m, 100).values()), (4, 3), camera, np.zeros(4)) for east_m in (30, 80)]
    scores = by_id(streets, frames, [Measured("alligator_crack", tuple(at(50, 101).values()), 40)])
    assert scores["Oak-0"].condition == pytest.approx(deducts.condition(np.array([0, 0, 0.05, 0])), abs=0.5)
    assert (scores["Oak-1"].condition, scores["Oak-1"].coverage) == (None, pytest.approx(0.09, abs=0.02))


def surveyed(tmp_path, monkeypatch, model):
    monkeypatch.setattr(Context, "model", lambda _, name: model(name))
    return serving(tmp_path)


def test_two_surveys_are_compared_and_a_budget_buys_projects(tmp_path, monkeypatch):
    with surveyed(tmp_path, monkeypatch, PaintModel) as town:
        survey(town, 1, {east_m: road(east_m, True) for east_m in range(0, 200, 25)})
        for kind, content in (("streets", STREETS), ("districts", DISTRICTS)):
            load(town, kind, content)
        survey(town, 1, {})
        defect = get(town, f"defects/{get(town, 'reports/f1-25')['defect_ids'][0]}")
        assert offset_m(ORIGIN, defect["lat"], defect["lon"]) == pytest.approx(26.8 + 2j, abs=0.1), (
            "it lies ahead of the camera"
        )

        call(town, "PUT", "programme/rules", treatments=[OVERLAY], width_m=10)
        whole, half = (get(town, "programme", budget=budget) for budget in (10**6, 30_000))
        assert [(it["segment_ids"], it["cost"]) for it in whole["projects"]] in (COSTS, COSTS[::-1])
        assert ([it["share"] for it in whole["districts"]], half["spent"]) == ([0.5, 0.5], pytest.approx(20_000, abs=5))
        exported = csv.DictReader(town.admin.get("/api/v1/exports/programme.csv?budget=30000").text.splitlines())
        assert [(row["street"], row["treatment"]) for row in exported] == [("Elm St", "overlay")]
        town.admin.delete("/api/v1/layers/districts").raise_for_status()
        assert [it["segment_ids"] for it in get(town, "programme", budget=10**6)["projects"]] == [["Elm-0", "Elm-1"]]

        survey(town, 9, {east_m: road(east_m + 1, False) if east_m < 90 else DARK for east_m in range(0, 200, 25)})
        changes = {it["id"]: it["properties"]["change"] for it in get(town, "segments", since="2026-05-05")["features"]}
        assert changes == {"Elm-0": "better", "Elm-1": "not_driven"}
        latest, _ = get(town, "segments/Elm-0")["surveys"]
        assert (latest["condition"], latest["report_ids"]) == (100, ["f9-0", "f9-25", "f9-50", "f9-75"])
        everything = [it["properties"] for it in get(town, "exports/segments.geojson")["features"]]
        assert (len(everything), sum(it["condition"] is None for it in everything)) == (12, 10)


def test_a_surveys_cracks_are_not_ranked_unless_a_person_or_the_policy_says_so(tmp_path, monkeypatch):
    with surveyed(tmp_path, monkeypatch, CrackModel) as town:

        def ranked():
            totals = get(town, "totals")
            assert totals["reconciled"]
            return totals["open_in_clusters"], totals["open_in_condition"]

        survey(town, 1, {east_m: road(east_m, True) for east_m in (0, 60, 120)})
        assert ranked() == (3, 0)
        load(town, "streets", STREETS)
        assert ranked() == (0, 3)
        town.submit(photo=road(60, True), **at(61, 2))
        assert ranked() == (1, 2)
        call(town, "PUT", "policy", rank_survey_cracks=True)
        assert ranked() == (3, 0)
        call(town, "DELETE", "policy")
        assert ranked() == (1, 2)
