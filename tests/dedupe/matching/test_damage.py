import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadtriage_dedupe.matching import Match, same_damage

HOLE, CRACK = "pothole", "single_crack"
STILL = np.eye(3)
HALF_RIGHT = np.array([[1, 0, 0.5], [0, 1, 0], [0, 0, 1]])
EIGHTH_TURN = np.array([[0.707, -0.707, 0.5], [0.707, 0.707, -0.207], [0, 0, 1]])
QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1.0]])
AHEAD = np.array([[1, -0.75, 0], [0, 1, 0], [0, -1.5, 1]])  # The bottom third of the photo is now behind the camera.


def pairs(homography, a, b):
    boxes_a, boxes_b = (np.array([row[1:] for row in rows]).reshape(-1, 4) for rows in (a, b))
    match = Match(homography, 50, np.empty((0, 4)))
    return same_damage(match, boxes_a, [row[0] for row in a], boxes_b, [row[0] for row in b])


CASES = {
    "nothing": (STILL, [], [], []),
    "nothing in one photo": (STILL, [(HOLE, 0.1, 0.1, 0.3, 0.3)], [], []),
    "carried": (HALF_RIGHT, [(HOLE, 0.1, 0.1, 0.3, 0.3)], [(HOLE, 0.6, 0.1, 0.8, 0.3)], [(0, 0)]),
    "same pixels, other ground": (HALF_RIGHT, [(HOLE, 0.6, 0.1, 0.8, 0.3)], [(HOLE, 0.6, 0.1, 0.8, 0.3)], []),
    "another family": (STILL, [(HOLE, 0.1, 0.1, 0.3, 0.3)], [(CRACK, 0.1, 0.1, 0.3, 0.3)], []),
    "a loose box": (STILL, [(HOLE, 0.4, 0.4, 0.6, 0.6)], [(HOLE, 0.3, 0.32, 0.7, 0.72)], [(0, 0)]),
    "touching potholes": (STILL, [(HOLE, 0.2, 0.4, 0.4, 0.6)], [(HOLE, 0.36, 0.4, 0.56, 0.6)], []),
    "small pothole in a large box": (STILL, [(HOLE, 0.1, 0.1, 0.9, 0.9)], [(HOLE, 0.1, 0.1, 0.2, 0.2)], []),
    "small distant potholes": (STILL, [(HOLE, 0.5, 0.3, 0.53, 0.308)], [(HOLE, 0.5, 0.316, 0.53, 0.324)], []),
    "turned": (EIGHTH_TURN, [(HOLE, 0.4, 0.4, 0.6, 0.6)], [(HOLE, 0.4, 0.4, 0.6, 0.6)], [(0, 0)]),
    "two and two": (
        STILL,
        [(HOLE, 0.2, 0.4, 0.4, 0.6), (HOLE, 0.35, 0.4, 0.55, 0.6)],
        [(HOLE, 0.33, 0.4, 0.55, 0.6), (HOLE, 0.2, 0.4, 0.42, 0.6)],
        [(0, 1), (1, 0)],
    ),
    "one box over two": (
        STILL,
        [(HOLE, 0.2, 0.4, 0.6, 0.6)],
        [(HOLE, 0.2, 0.4, 0.35, 0.6), (HOLE, 0.4, 0.4, 0.6, 0.6)],
        [(0, 1)],
    ),
    "crack cut by the frame": (HALF_RIGHT, [(CRACK, 0.4, 0.5, 1, 0.6)], [(CRACK, 0.1, 0.5, 1, 0.6)], [(0, 0)]),
    "piece of a crack": (STILL, [(CRACK, 0.5, 0, 0.6, 1)], [(CRACK, 0.51, 0.3, 0.59, 0.5)], [(0, 0)]),
    "hairline": (STILL, [(CRACK, 0.5, 0, 0.505, 1)], [(CRACK, 0.51, 0, 0.515, 1)], [(0, 0)]),
    "crossing cracks": (STILL, [(CRACK, 0.45, 0, 0.55, 1)], [(CRACK, 0, 0.45, 1, 0.55)], []),
    "crack from the side": (QUARTER_TURN, [(CRACK, 0.45, 0, 0.55, 1)], [(CRACK, 0, 0.45, 1, 0.55)], [(0, 0)]),
    "crack under the camera": (AHEAD, [(CRACK, 0.47, 0.1, 0.53, 1)], [(CRACK, 0.44, 0.1, 0.56, 1)], [(0, 0)]),
    "behind the camera": (AHEAD, [(HOLE, 0.4, 0.8, 0.6, 1)], [(HOLE, 0, 0, 1, 1)], []),
}


@pytest.mark.parametrize(("homography", "a", "b", "expected"), CASES.values(), ids=CASES)
def test_same_damage(homography, a, b, expected):
    assert sorted((i, j) for i, j, _ in pairs(homography, a, b)) == expected


spans = st.tuples(st.integers(0, 90), st.integers(0, 60)).map(lambda span: (span[0] / 100, min(sum(span) / 100, 1)))
detection = st.builds(
    lambda family, x, y: (family, x[0], y[0], x[1], y[1]), st.sampled_from([HOLE, CRACK]), spans, spans
)
detections = st.lists(detection, max_size=6)


@given(st.sampled_from([STILL, HALF_RIGHT, EIGHTH_TURN, AHEAD]), detections, detections)
def test_pairs_are_one_to_one_and_symmetric(homography, a, b):
    forward, backward = pairs(homography, a, b), pairs(np.linalg.inv(homography), b, a)
    assert len({i for i, _, _ in forward}) == len({j for _, j, _ in forward}) == len(forward)
    assert {(i, j) for i, j, _ in forward} == {(i, j) for j, i, _ in backward}
    assert all(0 < score <= 1 and a[i][0] == b[j][0] for i, j, score in forward)
