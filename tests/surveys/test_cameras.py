"""Cameras as they are: GPS inside the video, and clocks that mean something else."""

import struct
from datetime import timedelta
from fractions import Fraction
from functools import reduce
from operator import xor
from zoneinfo import ZoneInfo

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.simulation import east_north_m, gpx, lat_lon, write_video
from roadtriage_core.damage import Asset
from roadtriage_ingest.drone_tags import checked_camera, read_camera
from roadtriage_ingest.surveys.files import VideoOptions
from roadtriage_ingest.surveys.gpmf import read_gpmf
from roadtriage_ingest.surveys.local import open_local
from roadtriage_ingest.surveys.nmea import read_nmea
from tests.painted import asphalt
from tests.surveys.drives import START

SECONDS, RATE = 10, 4


def frames_of(path, zone="UTC", **options):
    return list(open_local(path.name, path, Asset.ROAD, VideoOptions(**options), ZoneInfo(zone), {}).submissions)


def first_east_m(path, **options):
    first = frames_of(path, **options)[0]
    assert not first.error
    return east_north_m(first.lat, first.lon)[0]


def film(path, stamp=START, east_m=lambda time_s: 10 * time_s, seconds=SECONDS):
    views = (np.roll(asphalt(1)[:90], -int(east_m(n / RATE)), 1)[:, :160] for n in range(seconds * RATE))
    write_video(path, (view.copy() for view in views), RATE, stamp)
    return path


def steady_track(path, seconds=60):
    path.write_bytes(gpx([(n, 10 * n, 0) for n in range(seconds + 1)], START))
    return path


def box(kind, content):
    return struct.pack(">I4s", len(content) + 8, kind) + content


def rmc(second, status="A"):
    degrees = [
        f"{int(it):0{width}}{it % 1 * 60:08.5f}" for it, width in zip(lat_lon(10 * second, 0), (2, 3), strict=True)
    ]
    body = (
        f"GPRMC,{START + timedelta(seconds=second):%H%M%S}.00,{status},{degrees[0]},N,{degrees[1]},E,19.4,90,010524,,,A"
    )
    return f"[171455760{second}000]${body}*{reduce(xor, body.encode()):02X}\r\n".encode()


def with_samples(path, samples):
    """As a track of timed text, which is how some dashcams hold theirs."""
    with av.open(str(film(path.with_name("plain.mp4"), None))) as plain, av.open(str(path), "w") as container:
        video, text = container.add_stream_from_template(plain.streams.video[0]), container.add_mux_stream("mov_text")
        text.time_base = Fraction(1)
        packets = [packet for packet in plain.demux() if packet.dts is not None]
        for packet in packets:
            packet.stream = video
        for second, sample in enumerate(samples):
            packets.append(packet := av.Packet(sample))
            packet.stream, packet.time_base, packet.pts, packet.dts, packet.duration = (
                text,
                Fraction(1),
                second,
                second,
                1,
            )
        container.mux(packets)
    return path


def test_a_gopro_needs_no_track_and_its_times_come_from_the_gps(data):
    frames = frames_of(data / "telemetry" / "gopro_max.mp4")
    assert (frames[0].lat, frames[0].lon) == pytest.approx((33.1268, -117.3274), abs=0.002)
    assert frames[0].taken_at.isoformat().startswith("2019-11-18T23:4")


@pytest.mark.parametrize("where", ["beside", "box", "text", "camm"])
def test_gps_is_found_where_cameras_put_it(tmp_path, where):
    sentences, path = [rmc(n, "A" if n else "V") for n in range(SECONDS + 1)], tmp_path / "a.mp4"
    if where == "beside":
        film(path).with_suffix(".NMEA").write_bytes(b"".join(sentences))
    elif where == "box":
        path.write_bytes(film(path, None).read_bytes() + box(b"free", box(b"gps ", b"".join(sentences))))
    elif where == "text":
        with_samples(path, sentences)
    else:
        since_1980_s = START.timestamp() - 315_964_800 + 18
        fixes = [(since_1980_s + n, 3 if n else 0, *lat_lon(10 * n, 0)) for n in range(SECONDS + 1)]
        with_samples(path, [struct.pack("<HHdidd28x", 0, 6, *fix) for fix in fixes])
    frames = frames_of(path, "Europe/London" if where != "beside" else "Atlantic/Reykjavik")
    seconds = [(it.taken_at - START).total_seconds() for it in frames]
    assert (seconds[0], len(frames)) == (1, pytest.approx(18, abs=2))
    assert [east_north_m(it.lat, it.lon)[0] for it in frames] == pytest.approx([10 * it for it in seconds], abs=0.2)
    assert frames[3].mount.heading_deg == pytest.approx(90, abs=1)


def test_newer_gopros_give_each_fix_its_own_time_and_quality():
    def entry(key, content, size=1):
        return struct.pack(">4scBH", key, b"?", size, len(content) // size) + content

    rows = [struct.pack(">7iHH", 450_000_000, -90_000_000, 0, 0, 0, 8887, 36_000_000, 150, fix) for fix in (0, 3)]
    stream = entry(b"SCAL", struct.pack(">9i", *[10**7] * 9), 4) + entry(b"GPS9", b"".join(rows), 32)
    assert read_gpmf(entry(b"DEVC", entry(b"STRM", stream)), 7, 1) == [(7.5, 45, -9, START)]


@given(st.integers(0, 80), st.binary(min_size=1, max_size=6))
def test_a_damaged_sentence_costs_only_itself(at, noise):
    assert read_nmea(rmc(0) + rmc(1)[:at] + noise + b"\n" + rmc(2))[-1].at == START + timedelta(seconds=2)


def test_each_gopro_chapter_follows_the_one_before(tmp_path):
    track, chapters = steady_track(tmp_path / "day.gpx"), [film(tmp_path / f"GX0{n}0042.MP4") for n in (1, 2, 3)]
    assert [first_east_m(it, track=track) for it in chapters] == pytest.approx([0, 100, 200], abs=1)
    chapters[0].unlink()
    assert "later chapter" in frames_of(chapters[2], track=track)[0].error


def test_android_stamps_the_end(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update({"creation_time": str(START + timedelta(seconds=30)), "com.android.version": "14"})
        stream = container.add_stream("libx264", 1, width=64, height=32)
        for _ in range(SECONDS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((32, 64, 3), np.uint8), "rgb24")))
        container.mux(stream.encode())
    assert first_east_m(tmp_path / "a.mp4", track=steady_track(tmp_path / "a.gpx")) == pytest.approx(200, abs=1)


@pytest.mark.parametrize("zone", ["UTC", "Europe/Rome"])
@pytest.mark.parametrize("ahead_h", [0, 2])
def test_local_time_written_as_utc_is_found_from_the_motion(tmp_path, zone, ahead_h):
    def east_m(time_s):  # It stops and starts in the first minute, and then drives on steadily.
        return float(np.interp(time_s, [0, 8, 16, 24, 30, 9000], [0, 80, 80, 160, 160, 90_000]))

    (tmp_path / "a.gpx").write_bytes(gpx([(n, east_m(n), 0) for n in range(0, 9000, 2)], START))
    path = film(tmp_path / "a.mp4", START + timedelta(hours=ahead_h), east_m, 30)
    assert first_east_m(path, zone=zone) == pytest.approx(0, abs=1)


def test_where_the_motion_cannot_tell_the_cause_is_named(tmp_path):
    steady_track(tmp_path / "a.gpx", 9000)
    path = film(tmp_path / "a.mp4", START + timedelta(hours=2))
    assert "may be local time" in frames_of(path, "Europe/Rome")[0].error


def test_three_gimbal_angles_of_zero_are_unknown_and_one_is_valid():
    assert checked_camera(40, 0, 0, 0, 0.7).missing == ["heading", "camera pitch"]
    assert checked_camera(40, 0, -90, 0, 0.7).missing == checked_camera(40, 90, 0, 0, 0.7).missing == []


@pytest.mark.parametrize(("device", "flies"), [("DJI AC003", False), ("DJI PP-101", False), ("DJI FC7303", True)])
def test_a_handheld_osmo_is_no_drone(device, flies):
    assert (read_camera(Image.new("RGB", (4, 3)), device, 24) is not None) == flies
