import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_core import boxes, vision

ALONG, ACROSS, ALLIGATOR, POTHOLE = range(4)
BOX, ELSEWHERE = (0.1, 0.1, 0.5, 0.5), (0.6, 0.6, 0.9, 0.9)


def output(*anchors):
    columns = np.zeros((8, len(anchors)), np.float32)
    for index, (box, class_id, score) in enumerate(anchors):
        columns[:4, index], columns[4 + class_id, index] = box, score
    return columns


@pytest.mark.parametrize(
    ("anchors", "class_ids"),
    [
        pytest.param([], [], id="no anchors"),
        pytest.param([(BOX, POTHOLE, 0.29)], [], id="unsure"),
        pytest.param([((0.5, 0.5, 0.5, 0.9), POTHOLE, 0.9)], [], id="no area"),
        pytest.param([((1.1, 0.1, 1.5, 0.9), POTHOLE, 0.9)], [], id="outside the photo"),
        pytest.param([(BOX, ALONG, 0.5), (ELSEWHERE, POTHOLE, 0.9)], [POTHOLE, ALONG], id="surest first"),
        pytest.param([(BOX, POTHOLE, 0.5), (ELSEWHERE, POTHOLE, 0.9)], [POTHOLE, POTHOLE], id="two potholes"),
        pytest.param([(BOX, ALONG, 0.5), (BOX, ACROSS, 0.6)], [ACROSS], id="one crack, either way"),
        pytest.param([(BOX, ALLIGATOR, 0.6), (BOX, POTHOLE, 0.5)], [ALLIGATOR, POTHOLE], id="a pothole in cracks"),
    ],
)
def test_what_is_kept(anchors, class_ids):
    found = vision.decode_boxes(output(*anchors), 0.3)
    assert found.class_ids.tolist() == class_ids
    assert found.boxes_xyxy.shape == (len(class_ids), 4)


@given(st.integers(0, 2**16), st.floats(0.01, 1))
def test_a_threshold_only_removes_detections(seed, threshold):
    rng = np.random.default_rng(seed)
    low = rng.uniform(-0.1, 0.9, (2, 60))
    raw = np.vstack([low, low + rng.uniform(0, 0.5, (2, 60)), rng.random((4, 60)) ** 6])
    everything, some = vision.decode_boxes(raw, 0), vision.decode_boxes(raw, threshold)
    np.testing.assert_allclose(some.boxes_xyxy, everything.boxes_xyxy[everything.confidences >= threshold])
    assert ((some.boxes_xyxy >= 0) & (some.boxes_xyxy <= 1)).all()
    assert (boxes.area(some.boxes_xyxy) > 0).all()


@pytest.mark.parametrize("shape", [(1, 1), (30, 900), (900, 30)])
def test_any_photo_becomes_a_square(shape):
    assert vision.model_input(np.zeros((*shape, 3), np.uint8), 64).shape == (64, 64, 3)
