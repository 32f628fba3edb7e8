import io

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.simulation import Shot, drone_photo, lat_lon
from roadtriage_core.damage import Asset
from roadtriage_core.geo import camera
from roadtriage_core.geo.camera import Camera
from roadtriage_core.imaging import tiles
from roadtriage_core.inference.vision import Detections
from roadtriage_detect import seams
from roadtriage_ingest.drone_tags import read_camera

SIZES = st.tuples(st.integers(1, 12_000), st.integers(1, 12_000))


@given(
    st.floats(2, 120),
    st.floats(-180, 180),
    st.floats(-100, -20),
    st.floats(-180, 180),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_a_ground_point_projects_back_onto_its_pixel(height_m, yaw, pitch, roll, x, y):
    shot = Shot(0, 0, height_m, yaw, pitch, roll)
    tags = Camera(height_m, yaw, pitch, roll, camera.focal_share(24, shot.size_wh))
    point = tags.to_ground(np.array([x, y]), shot.size_wh)
    assume(np.isfinite(point))
    u, v, w = shot.projection @ [point.real, point.imag, 1]
    assert w > 0
    assert (u / w + 0.5, v / w + 0.5) == pytest.approx((x * 1600, y * 1200), abs=0.1)


def test_the_sky_has_no_place_on_the_ground():
    tags = Camera(50, 0, -10, 0, 0.7)
    assert np.isnan(tags.to_ground(np.array([[0.5, 0.1], [0.5, 0.9]]), (4, 3))).tolist() == [True, False]
    assert "horizon" in camera.note(vars(tags))


@given(st.floats(-85, 85), st.floats(-180, 180), st.complex_numbers(max_magnitude=500))
def test_offset_undoes_position_even_across_180_degrees(lat, lon, point_m):
    moved = camera.position((lat, lon), point_m)
    assert abs(moved[1]) <= 180
    assert abs(camera.offset_m((lat, lon), *moved) - point_m) < 0.02


def test_metres_are_those_of_the_ellipsoid():
    assert camera.offset_m((45, 9), *lat_lon(300, -400)) == pytest.approx(300 - 400j, abs=0.03)


@given(SIZES, st.floats(0.05, 0.75))
def test_tiles_cover_the_photo_and_overlap(size_wh, share):
    grid = tiles.grid(size_wh, share)
    for axis, length_px in enumerate(size_wh):
        starts, ends = np.unique(grid[:, axis]), np.unique(grid[:, axis + 2])
        assert (starts[0], ends[-1]) == (0, length_px)
        assert (ends[:-1] - starts[1:] >= tiles.OVERLAP * ends[0] - 1).all()


@pytest.mark.parametrize(
    ("asset", "tags", "size_wh", "side_px"),
    [
        (Asset.ROAD, None, (5472, 3648), 0),
        (Asset.ROAD, Camera(3, 0, -90, 0, 2 / 3), (5472, 3648), 0),
        (Asset.ROAD, Camera(15, 0, -90, 0, 2 / 3), (5472, 3648), 973),  # 4 m.
        (Asset.ROAD, Camera(100, 0, -90, 0, 2 / 3), (5472, 3648), 647),
        (Asset.ROAD, Camera(), (1920, 1080), 256),
        (Asset.BRIDGE, None, (256, 256), 0),
        (Asset.BRIDGE, None, (2000, 1500), 384),
    ],
)
def test_tile_sizes(asset, tags, size_wh, side_px):
    assert round(tiles.tile_share(asset, tags, size_wh) * size_wh[0]) == side_px


def seen_by_tiles(boxes_xyxy, class_ids):
    grid = tiles.grid((1000, 1000), 0.25) / 1000
    found = []
    for tile in grid:
        local = ((boxes_xyxy - np.tile(tile[:2], 2)) / 0.25).clip(0, 1)
        seen = (local[:, 2:] - local[:, :2] > 1e-6).all(axis=1)
        found.append(Detections(local, np.full(len(local), 0.5), np.array(class_ids, int)).where(seen))
    return seams.join(found, grid, ["crack", "crack", "pothole"])


@given(st.floats(0, 0.4), st.floats(0, 0.4), st.floats(0.002, 0.6), st.floats(0.002, 0.6))
def test_a_box_cut_by_any_seams_comes_back_whole(x, y, width, height):
    box = np.array([[x, y, x + width, y + height]])
    assert seen_by_tiles(box, [0]).boxes_xyxy == pytest.approx(box, abs=1e-5)


@given(st.tuples(*[st.floats(0.01, 0.99)] * 4))
def test_a_crack_at_any_slant_comes_back_as_one(ends):
    points, grid, found = np.linspace(ends[:2], ends[2:], 2000), tiles.grid((1000, 1000), 0.25) / 1000, []
    for tile in grid:
        inside = (points[((points > tile[:2]) & (points < tile[2:])).all(axis=1)] - tile[:2]) / 0.25
        box = np.reshape([*inside.min(axis=0), *inside.max(axis=0)] if len(inside) else [], (-1, 4))
        found.append(Detections(box, np.ones(len(box)), np.zeros(len(box), int)))
    assert len(seams.join(found, grid, ["crack"]).boxes_xyxy) == 1


@pytest.mark.parametrize(
    ("boxes_xyxy", "class_ids"),
    [
        ([], []),
        ([[0.1, 0.1, 0.9, 0.11], [0.1, 0.15, 0.9, 0.16]], [0, 0]),
        ([[0.2, 0.2, 0.24, 0.24], [0.1, 0.21, 0.5, 0.22]], [2, 0]),
    ],
)
def test_separate_damage_stays_separate(boxes_xyxy, class_ids):
    assert len(seen_by_tiles(np.reshape(boxes_xyxy, (-1, 4)), class_ids).class_ids) == len(class_ids)


@pytest.mark.parametrize(
    ("xmp", "device", "expected"),
    [
        (b"", "APPLE IPHONE", None),
        (b'drone-dji:GimbalYawDegree="3"', "DJI OSMO POCKET", None),
        (b"", "DJI FC220", Camera()),
        (b"<drone-dji:RelativeAltitude>+30.5</drone-dji:RelativeAltitude>", "HASSELBLAD L1D", Camera(30.5)),
        (b"drone-dji:RelativeAltitude='-4.0' drone-dji:GimbalYawDegree='0'", " ", Camera(yaw_deg=0)),
        (b'drone-dji:RelativeAltitude="39,9"', "DJI", Camera()),
        (
            b'drone-dji:CalibratedFocalLength="3000" drone-dji:CalibratedOpticalCenterX="2000"',
            "",
            Camera(focal_share=0.75),
        ),
    ],
)
def test_tags(xmp, device, expected):
    image = Image.open(io.BytesIO(drone_photo(np.zeros((3, 4, 3), np.uint8), Shot(0, 0, 1))))
    image.info["xmp"] = xmp
    assert read_camera(image, device, None) == expected
