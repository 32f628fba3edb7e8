import itertools

import numpy as np
import pytest

from roadtriage_core.images import decode
from roadtriage_dedupe.matching import FINGERPRINT_BYTES, FINGERPRINT_RADIUS, PictureIndex, fingerprint, same_picture
from tests.dedupe.matching.scenes import SHARED_BY_UNRELATED_PHOTOS, asphalt, noisy, resaved


@pytest.fixture(scope="module")
def photos(data):
    return [decode(path.read_bytes()).rgb for path in sorted((data / "sameplace").glob("*.jpg"))]


def test_an_empty_index_finds_nothing():
    assert PictureIndex().near(bytes(FINGERPRINT_BYTES)) == []


def test_the_index_gives_positions_up_to_the_radius():
    index = PictureIndex()
    for flipped in (FINGERPRINT_RADIUS, 0, FINGERPRINT_RADIUS + 1, 3):
        index.add([np.packbits(np.arange(8 * FINGERPRINT_BYTES) < flipped).tobytes()])
    for each in (index, PictureIndex.from_bytes(index.to_bytes())):
        assert each.near(bytes(FINGERPRINT_BYTES)) == [0, 1, 3]


@pytest.mark.parametrize("shape", [(1, 1), (1, 896), (896, 2), (480, 640)])
def test_a_blank_picture_of_any_shape_is_only_itself(shape):
    grey = np.full((*shape, 3), 90, np.uint8)
    assert len(fingerprint(grey)) == FINGERPRINT_BYTES
    assert same_picture(grey, grey.copy())
    assert not same_picture(grey, grey + 1)


def test_a_drawn_copy_is_the_same_picture():
    assert same_picture(asphalt(1), resaved(asphalt(1), 0.4, 60))


@pytest.mark.parametrize("contrast", [1, 9])
@pytest.mark.parametrize("shared", SHARED_BY_UNRELATED_PHOTOS)
def test_featureless_asphalt_under_one_overlay_is_two_pictures(shared, contrast):
    add = SHARED_BY_UNRELATED_PHOTOS[shared]
    assert not same_picture(*(add(noisy(asphalt(seed, contrast=contrast), seed), 0) for seed in (1, 2)))


@pytest.mark.parametrize(("scale", "quality"), [(1, 50), (0.5, 75), (0.3, 85)])
def test_real_copies_are_found_and_confirmed(photos, scale, quality):
    index = PictureIndex()
    index.add([fingerprint(rgb) for rgb in photos])
    for number in range(0, len(photos), 3):
        copy = resaved(photos[number], scale, quality)
        assert [near for near in index.near(fingerprint(copy)) if same_picture(copy, photos[near])] == [number]


def test_consecutive_frames_and_views_are_other_pictures(photos):
    assert not any(same_picture(a, b) for a, b in itertools.pairwise(photos))
