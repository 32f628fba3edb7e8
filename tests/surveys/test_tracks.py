from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulation import east_north_m, gpx
from roadtriage_core import geo
from roadtriage_core.errors import UnreadableError
from roadtriage_ingest.surveys.schedule import schedule
from roadtriage_ingest.surveys.telemetry import read_track
from roadtriage_ingest.surveys.track import Lens

ZONE = ZoneInfo("Europe/Madrid")
START = datetime(2024, 5, 1, 10, tzinfo=UTC)
NO_LENS = Lens(None, None, None, None, None)


def track(fixes):
    return read_track("drive.gpx", gpx(fixes, START), ZONE)


def subtitles(*bodies):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{body}\n\n" for n, body in enumerate(bodies)).encode()


@pytest.mark.parametrize(
    ("name", "lat_lon", "lens", "start"),
    [
        ("air2s.srt", (41.4247, 2.2342), NO_LENS._replace(equivalent_mm=24), "2022-08-07 11:40:40"),
        ("mavic_air2.srt", (41.4207, 2.1622), NO_LENS._replace(equivalent_mm=24), "2022-05-01 13:01:58"),
        ("matrice_300.srt", (36.6146, -6.1120), NO_LENS._replace(height_m=0.3), "2022-06-21 14:06:17"),
        ("mavic_mini.SRT", (48.0771, -121.7458), NO_LENS._replace(height_m=200.7), None),
        ("mavic_pro.SRT", (-20.2533, 149.0251), NO_LENS._replace(height_m=1.9), "2017-08-05 12:11:50"),
        ("old_format.SRT", (-20.2533, 149.0251), NO_LENS._replace(height_m=1.9), "2017-08-05 12:11:50"),
        ("p4_rtk.SRT", (-34.2379, -58.8517), Lens(85.8, 110.4, -24.4, 0, None), None),
        ("around-visnjan-with-car.gpx", (45.2735, 13.7142), None, "2020-12-18 06:15:50"),
        ("cerknicko-jezero.gpx", (45.7722, 14.3577), None, "2010-08-05 14:23:59"),
    ],
)
def test_real_tracks(data, name, lat_lon, lens, start):
    raw = (data / "telemetry" / name).read_bytes()
    found = read_track(name, raw, ZONE)
    assert found.position(0) == pytest.approx(lat_lon, abs=1e-4)
    assert found.lens(0) == lens
    assert (found.start and f"{found.start:%Y-%m-%d %H:%M:%S}") == start
    resaved = read_track(name, b"\xef\xbb\xbf" + raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"), ZONE)
    assert resaved.lat_lon.tolist() == found.lat_lon.tolist()
    times_s = schedule(found, min(found.times_s[-1], 600), found.start, 5, paired=True).times_s
    steps_m = np.linalg.norm(np.diff(found.xyz_m(np.array(times_s)), axis=0), axis=1)
    assert times_s == sorted(set(times_s))
    assert len(steps_m) < 3 or np.median(steps_m) == pytest.approx(5, abs=0.6)


def test_the_real_track_without_times_says_so(data):
    with pytest.raises(UnreadableError, match=r"cerknicko\.gpx.*no times"):
        read_track("cerknicko.gpx", (data / "telemetry" / "cerknicko-without-times.gpx").read_bytes(), ZONE)


@pytest.mark.parametrize(
    ("body", "lat_lon"),
    [
        ("GPS(9.123456,45.123456,12)", (45.123456, 9.123456)),
        ("GPS(45.123456,9.123456,12.0M)", (45.123456, 9.123456)),
        ("GPS(45.123456,109.123456,12)", (45.123456, 109.123456)),
        ("GPS(109.123456,45.123456,12M)", (45.123456, 109.123456)),
        ("[latitude : 45.123456] [longtitude : 9.123456]", (45.123456, 9.123456)),
    ],
)
def test_the_order_of_coordinates(body, lat_lon):
    found = read_track("a.srt", subtitles("GPS(0.0,0.0,0)", body, body), ZONE)
    assert (found.times_s.tolist(), found.position(1)) == ([1, 2], lat_lon)


def test_a_newer_drone_gives_its_whole_pose():
    body = (
        "[focal_len: 161.00] [latitude: 45.123456] [longitude: 9.1] [rel_alt: 30.5 abs_alt: 130.5] "
        "[gb_yaw: -12.5 gb_pitch: -90.0 gb_roll: 0.0]"
    )
    assert read_track("a.srt", subtitles(body, body), ZONE).lens(0.5) == Lens(30.5, -12.5, -90, 0, 161)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.gpx", b"", "not valid GPX"),
        ("a.gpx", b'<!DOCTYPE g [<!ENTITY a "b">]><gpx>&a;</gpx>', "not valid GPX"),
        ("a.gpx", b'<gpx><wpt lat="1" lon="2"/></gpx>', "no track points"),
        ("a.gpx", gpx([(0, 0, 0), (0, 9, 0)], START), "the same time"),
        ("a.srt", subtitles("Hello", "there"), "neither GPX nor DJI"),
    ],
)
def test_unusable_tracks(name, data, words):
    with pytest.raises(UnreadableError, match=words):
        read_track(name, data, ZONE)


@given(
    st.booleans(), st.integers(0, 400), st.integers(0, 30), st.binary(max_size=8) | st.text("0-9.,:e").map(str.encode)
)
def test_a_damaged_track_is_read_or_refused(is_gpx, at, cut, junk):
    body = "2022.06.21 16:06:17 GPS(9.1234,45.1234,3) BAROMETER:3.0"
    data = gpx([(n, 9 * n, 0) for n in range(4)], START) if is_gpx else subtitles(*[body] * 4)
    with suppress(UnreadableError):
        found = read_track("a", data[:at] + junk + data[at + cut :], ZONE)
        assert (np.diff(found.times_s) > 0).all()
        assert (np.abs(found.lat_lon) <= [90, 180]).all()


@given(st.floats(0.5, 40), st.floats(1, 20))
def test_frames_are_evenly_spaced_at_any_speed(speed_m_s, spacing_m):
    found = track([(second, second * speed_m_s, 0) for second in range(61)])
    times_s = schedule(found, 60, START, spacing_m, paired=False).times_s
    assert np.diff(times_s) * speed_m_s == pytest.approx(spacing_m, rel=0.01)
    assert len(times_s) == pytest.approx(60 * speed_m_s / spacing_m + 0.5, rel=0.01, abs=0.6)


def test_a_red_light_adds_nothing_though_the_receiver_wanders():
    random = np.random.default_rng(0)
    waiting = [(second, *random.normal([102, 0], 1.5)) for second in range(11, 130)]
    fixes = [(n, 10.2 * n, 0) for n in range(11)] + waiting + [(130 + n, 102 + 10 * n, 0) for n in range(11)]
    times_s = np.array(schedule(track(fixes), 140, START, 5, paired=False).times_s)
    assert ((times_s > 11) & (times_s < 129)).sum() <= 1
    assert len(times_s) == pytest.approx(41, abs=1)


def test_a_track_crosses_180_degrees_the_short_way():
    data = gpx([(0, 0, 0), (10, 100, 0)], START).replace(b'"9.00000000"', b'"179.9995"')
    found = read_track("a", data.replace(b'"9.00126828"', b'"-179.9995"'), ZONE)
    assert geo.distance_m(np.array(found.position(5)), np.array([45, 180])) < 0.1


def test_the_videos_clock_finds_its_part_of_a_longer_track():
    found = track([(n, 10 * n, 0) for n in range(600)])
    planned = schedule(found, 10, START + timedelta(minutes=5), 5, paired=False)
    assert (planned.notes, planned.times_s[0]) == ([], 0)
    assert east_north_m(*found.position(planned.track_offset_s)) == pytest.approx((3000, 0), abs=0.1)


def test_a_tunnel_gives_no_frames_and_is_mentioned():
    planned = schedule(track([(n, 10 * n, 0) for n in (*range(11), *range(90, 101))]), 100, START, 5, paired=False)
    assert not [time_s for time_s in planned.times_s if 10 < time_s < 90]
    assert "does not cover the whole video: only 0:00:20 of 0:01:40" in planned.notes[0]


@pytest.mark.parametrize(
    ("start", "words"),
    [(START + timedelta(hours=2), "does not cover the video.*12:00:00.*10:00:00"), (None, "Give its start time")],
)
def test_a_track_that_cannot_be_matched_to_the_video(start, words):
    with pytest.raises(UnreadableError, match=words):
        schedule(track([(n, 10 * n, 0) for n in range(600)]), 10, start, 5, paired=False)
