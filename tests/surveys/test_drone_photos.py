import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
import sqlalchemy as sql

from benchmarks.simulation import Shot, drone_photo, lat_lon
from roadtriage_core.damage import Asset
from roadtriage_core.imaging import images
from roadtriage_dedupe.frames import Frames
from roadtriage_dedupe.tables import defects, matches
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import reports
from tests.surveys.painted import BLUE, GRASS, paint, places_m

POTHOLES = [(9, -9, 0.3), (16, -12, 0.25), (17.2, -12, 0.25), (25, -15.5, 0.5), (33, -8, 0.3), (33, -9.5, 0.3)]
CRACKS = [(12, -15, 21, -16), (28, -9, 28.2, -14)]
FLIGHT = [
    Shot(12, -12, 15),
    Shot(18, -11.5, 15.5, yaw_deg=97),
    Shot(24, -12, 14, yaw_deg=80, pitch_deg=-80, roll_deg=3),
    Shot(31, -12.5, 15, yaw_deg=-88),
]


@pytest.fixture(scope="module")
def views():
    ground = paint((44, 26), POTHOLES, CRACKS)
    return [ground.seen(shot) for shot in FLIGHT]


def open_defects(pipeline):
    return pipeline.rows(sql.select(defects).where(defects.c.state == "open"))


def assert_each_once(pipeline):
    found = open_defects(pipeline)
    truth = [pothole[:2] for pothole in POTHOLES] + [np.reshape(crack, (2, 2)).mean(axis=0) for crack in CRACKS]
    distances_m = np.linalg.norm(np.array(truth)[:, None] - places_m(found), axis=2)
    assert len(found) == len(truth)
    assert sorted(distances_m.argmin(axis=1)) == list(range(len(truth)))
    assert distances_m.min(axis=1).max() < 0.5
    return [found[index] for index in distances_m.argmin(axis=1)]


def test_a_simulated_survey_gives_each_defect_once_in_its_place_with_its_size(pipeline, detector, views):
    ids = [pipeline.submit(photo=drone_photo(rgb, shot)) for rgb, shot in zip(views, FLIGHT, strict=True)]
    found = assert_each_once(pipeline)
    areas_m2, lengths_m = [math.pi * it[2] ** 2 for it in POTHOLES], [math.dist(it[:2], it[2:]) for it in CRACKS]
    assert [row.area_m2 for row in found[:6]] == pytest.approx(areas_m2, rel=0.25)
    assert [row.length_m for row in found[6:]] == pytest.approx(lengths_m, rel=0.1)
    assert {each["area_m2"] for each in pipeline.defects()} == {row.area_m2 for row in found}
    report = pipeline.report(ids[0])
    assert report["note"] is None
    assert len({(each["lat"], each["lon"]) for each in report["detections"]}) == len(report["detections"]) > 1


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 2, 1)])
def test_matches_correct_a_heading_that_is_half_a_turn_out(pipeline, detector, views, order):
    for index in order:
        pipeline.submit(photo=drone_photo(views[index], replace(FLIGHT[index], yaw_deg=FLIGHT[index].yaw_deg - 180)))
    assert_each_once(pipeline)


def test_frames_merge_by_their_pixels_when_the_gps_errs_by_more_than_two_potholes_lie_apart(pipeline, detector, views):
    for rgb, shot, error_m in zip(views, FLIGHT, (0, 1.2, 0, -0.8), strict=True):
        pipeline.submit(photo=drone_photo(rgb, replace(shot, east_m=shot.east_m + error_m)))
    assert len(open_defects(pipeline)) == len(POTHOLES) + len(CRACKS)


def test_frames_that_do_not_match_merge_by_their_tags(pipeline, detector, views, monkeypatch):
    monkeypatch.setattr("roadtriage_dedupe.matching.find_matches", lambda *_, **__: {})
    for rgb, shot in zip(views, FLIGHT, strict=True):
        pipeline.submit(photo=drone_photo(rgb, shot))
    assert pipeline.rows(sql.select(matches)) == []
    assert_each_once(pipeline)


@pytest.mark.parametrize(
    ("tag", "words"),
    [("RelativeAltitude", "height"), ("GimbalYawDegree", "heading"), ("FocalLengthIn35mmFilm", "focal length")],
)
def test_a_missing_tag_is_named_and_the_frames_position_stands_in(pipeline, detector, views, tag, words):
    report = pipeline.report(pipeline.submit(photo=drone_photo(views[0], FLIGHT[0], without=[tag])))
    assert report["status"] == "accepted"
    assert words in report["note"]
    assert detector.calls > 1
    found = open_defects(pipeline)
    assert places_m(found) == pytest.approx(np.tile([12, -12], (len(found), 1)), abs=0.02)
    assert {(row.length_m, row.area_m2) for row in found} == {(None, None)}


def test_a_thin_road_passes_the_road_check_and_only_its_tiles_are_examined(pipeline, detector):
    ground, shot = paint((60, 60), [(30, -30, 0.4)], m_per_px=0.04), Shot(30, -30, 40, size_wh=(2400, 1800))
    ground.rgb[:735], ground.rgb[765:] = GRASS, GRASS
    report = pipeline.report(pipeline.submit(photo=drone_photo(ground.seen(shot), shot)))
    assert report["road_fraction"] < 0.03
    assert (report["status"], len(report["detections"])) == ("accepted", 1)
    assert 5 < detector.calls < 30


def test_what_looks_like_damage_beside_the_road_is_left_out(pipeline, detector, monkeypatch):
    shot = Shot(10, -8, 10, yaw_deg=0)
    rgb = paint((20, 16), [(10, -5, 0.3), (10, -8.8, 0.3)]).seen(shot)
    upper_half = np.arange(96)[:, None] < 48
    monkeypatch.setattr(
        "roadtriage_core.imaging.tiles.masks_by_tile", lambda rgb, _, find: ([it & upper_half for it in find(rgb)], 1.0)
    )
    pipeline.submit(photo=drone_photo(rgb, shot))
    assert places_m(open_defects(pipeline)) == pytest.approx(np.array([[10, -5]]), abs=0.1)


def test_a_frame_of_grass_has_no_road(pipeline, detector):
    photo = drone_photo(np.full((1200, 1600, 3), GRASS, np.uint8), FLIGHT[0])
    assert pipeline.report(pipeline.submit(photo=photo))["status"] == "no_road"


def test_an_ordinary_photo_is_examined_whole(pipeline, detector, views):
    pipeline.submit(photo=cv2.imencode(".jpg", views[0])[1].tobytes(), lat=45, lon=9)
    assert detector.calls == 1


def test_a_hairline_crack_across_a_large_bridge_photo_is_one_defect_with_its_own_weight(pipeline, detector):
    rgb = np.full((2000, 3000, 3), GRASS, np.uint8)
    cv2.line(rgb, (300, 400), (2500, 1500), BLUE, 2)
    lat, lon = lat_lon(0, 0)
    submission = Submission("deck", photo=cv2.imencode(".png", rgb[..., ::-1])[1].tobytes(), lat=lat, lon=lon)
    report_id = Intake(pipeline.context, Asset.BRIDGE).submit(submission).report_id
    pipeline.drain()
    (detection,) = pipeline.report(report_id)["detections"]
    assert detection["class"] == "concrete_crack"
    assert detection["box_xyxy"] == pytest.approx([300, 400, 2500, 1500], abs=20)
    assert [cluster["priority"] for cluster in pipeline.clusters()] == [0.3]


def test_the_two_real_frames_put_the_same_ground_within_3_m(pipeline, data):
    paths = sorted((data / "drone").glob("*.JPG"))
    for path in paths:
        assert pipeline.report(pipeline.submit(photo=path))["status"] != "no_road"
    # Points from another detector than the pipeline's, so that the correction is not judged on its own evidence.
    greys = [cv2.cvtColor(images.decode(path.read_bytes()).rgb, cv2.COLOR_RGB2GRAY) for path in paths]
    (points_a, a), (points_b, b) = (cv2.ORB.create(3000).detectAndCompute(grey, None) for grey in greys)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(a, b)
    pixels = np.array([[points_a[pair.queryIdx].pt, points_b[pair.trainIdx].pt] for pair in pairs])
    pixels = pixels[cv2.findHomography(pixels[:, 0], pixels[:, 1], cv2.USAC_MAGSAC, 3)[1].ravel() > 0]
    boxes = np.tile(pixels / greys[0].shape[::-1], 2)
    with pipeline.context.database.read() as connection:
        frames = Frames(connection)
        first, second = frames.survey_frames(connection.scalars(sql.select(reports.c.number)).all())
        here, there = frames.outlines(first, boxes[:, 0]), frames.outlines(second, boxes[:, 1])
        apart_m = np.abs(here - there - frames.posed(first).offset_m(frames.posed(second)))
    assert len(apart_m) > 50
    assert apart_m.max() < 3
