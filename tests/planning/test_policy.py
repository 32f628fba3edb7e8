import json
from datetime import date

import pytest

from roadtriage.v1.events_pb2 import RankingChanged
from roadtriage.v1.pipeline_pb2 import RankingDue
from roadtriage.v1.planning_pb2 import LayerSet, PolicySet
from roadtriage_contracts.policy import default_policy
from roadtriage_core.errors import LostFileError
from roadtriage_prioritise import areas, watch
from roadtriage_prioritise import inputs as basis
from roadtriage_streets.layer_files.reader import read_layer
from roadtriage_streets.layers import stored
from tests.planning.city import at, defect, new_city


def policy(city, **fields):
    wanted = default_policy(city.context.settings)
    wanted.MergeFrom(type(wanted)(**fields))
    return PolicySet(actor="ada", policy=wanted)


def layer(city, kind, text):
    (path := city.context.photos.store.folder / "upload").write_text(text)
    return stored(city.context.photos.store, kind, read_layer(kind, path), "", "ada")


def road(north_m, **properties):
    line = [[point["lon"], point["lat"]] for point in (at(0, north_m), at(3000, north_m))]
    return {"type": "Feature", "geometry": {"type": "LineString", "coordinates": line}, "properties": properties}


ROADS = json.dumps(
    {"type": "FeatureCollection", "features": [road(0, highway="primary", aadt=20_000), road(30, highway="service")]}
)
ACCIDENTS = "lat,lon\n" + "".join("{lat},{lon}\n".format(**at(1500 + east_m)) for east_m in (0, 10, 45, 60))
ROAD_UPLIFTS = {"road_class_uplifts": {"primary": 0.5, "service": -0.5}}


def tick(city):
    watch.check(city.context, city.stage.inputs)
    city.send()


@pytest.mark.parametrize(
    ("fields", "north_m", "terms"),
    [
        ({}, 0, {"pothole": 0.6}),
        ({"weights": {"pothole": 2}}, 0, {"pothole": 2}),
        (ROAD_UPLIFTS, 14, {"pothole": 0.6, "road_class": 0.3}),
        (ROAD_UPLIFTS, 16, {"pothole": 0.6, "road_class": -0.3}),
        (ROAD_UPLIFTS, -24, {"pothole": 0.6, "road_class": 0.3}),
        (ROAD_UPLIFTS, -26, {"pothole": 0.6}),
        (ROAD_UPLIFTS, 5000, {"pothole": 0.6}),
        ({"uplift_per_10k_vehicles": 0.25}, 0, {"pothole": 0.6, "traffic": 0.3}),
        ({"uplift_per_10k_vehicles": 0.25}, 30, {"pothole": 0.6}),
        ({"uplift_per_accident": 0.1}, 0, {"pothole": 0.6, "accidents": 0.18}),
        ({"uplift_per_accident": 5}, 0, {"pothole": 0.6, "accidents": 1.2}),
        ({"uplift_per_30_days": 0.5}, 0, {"pothole": 0.6, "age": 0.45}),
    ],
)
def test_a_score_is_the_sum_of_its_terms(city, monkeypatch, fields, north_m, terms):
    monkeypatch.setattr(basis, "today", lambda: date(2024, 4, 15))
    city.put(defect(1, 1500, north_m))
    city.send(policy(city, **fields), layer(city, "roads", ROADS), layer(city, "accidents", ACCIDENTS))
    assert city.terms() == {"d-1": terms}
    ((priority, _, _, shown),) = city.ranking().values()
    assert priority == pytest.approx(sum(terms.values()))
    assert {term["name"]: term["value"] for term in shown} == terms


def test_removing_a_layer_or_resetting_the_policy_takes_its_terms_away(city):
    city.put(defect(1, 1500))
    city.send(policy(city, weights={"pothole": 1}, **ROAD_UPLIFTS), layer(city, "roads", ROADS))
    assert city.terms()["d-1"] == {"pothole": 1, "road_class": 0.5}
    city.send(LayerSet(kind="roads"))
    assert city.terms()["d-1"] == {"pothole": 1}
    city.send(PolicySet())
    assert city.terms()["d-1"] == {"pothole": 0.6}


@pytest.mark.parametrize("damage", [lambda store, key: store.delete(key), lambda store, key: store.put(key, b"PK\3\4")])
def test_ranking_goes_on_without_a_lost_layer_says_so_and_uses_it_once_it_is_back(city, damage):
    city.put(defect(1, 1500))
    city.send(policy(city, **ROAD_UPLIFTS), roads := layer(city, "roads", ROADS))
    store, with_roads = city.context.photos.store, city.terms()["d-1"]
    content = store.get(roads.store_key)
    damage(store, roads.store_key)
    restarted = city.restarted()
    restarted.put(defect(2, 1510))
    assert city.terms() == {"d-1": {"pothole": 0.6}, "d-2": {"pothole": 0.6}} and with_roads != {"pothole": 0.6}
    with pytest.raises(LostFileError, match="without the layer of roads"):
        tick(restarted)
    store.put(roads.store_key, content)
    tick(restarted)
    assert city.terms()["d-1"] == with_roads


def test_a_new_policy_scores_every_area_again_and_keeps_the_ids(city, monkeypatch):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 4)
    city.put(*(defect(n, 400 * n) for n in range(20)))
    before = city.members()
    city.send(policy(city, weights={"pothole": 1}))
    assert city.members() == before
    assert all(priority == len(ids) for ids, (priority, *_) in city.ranking().items())


@pytest.mark.parametrize(
    "changed", [{"max_cluster_width_m": 150}, {"clustering": "kmeans"}, {"weights": {"pothole": 1}}]
)
def test_a_start_with_other_settings_ranks_again(city, monkeypatch, changed):
    monkeypatch.setattr(areas, "MAX_DEFECTS", 6)
    rows = [defect(n, 9000 * (n % 2) + 70 * n) for n in range(20)]
    city.put(*rows)
    before = city.ranking()
    tick(city.restarted(**changed))
    with new_city(**changed) as afresh:
        afresh.put(*rows)
        assert city.ranking() == afresh.ranking() != before
    tick(city.restarted())
    assert city.ranking() == before


def test_a_new_day_ranks_again_only_if_age_counts(city, monkeypatch):
    def on(day):
        monkeypatch.setattr(basis, "today", lambda: date(2024, 3, day))
        tick(city)

    city.put(defect(1, 0))
    on(2)
    assert (city.events(RankingDue), len(city.events(RankingChanged))) == ([], 1)
    city.send(policy(city, uplift_per_30_days=1))
    assert city.terms()["d-1"]["age"] == 0.02
    on(31)
    assert city.terms()["d-1"]["age"] == 0.6
    on(31)
    assert len(city.events(RankingDue)) == 1
