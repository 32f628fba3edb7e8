import pytest
from PIL import Image

from roadtriage_training.data.folders import Data
from roadtriage_training.data.road_batches import RoadBatches
from roadtriage_training.data.samples import ROAD, Sample
from roadtriage_training.recipe import Augmentation
from tests.training.drawn import photo, recipe


@pytest.mark.parametrize(("finishing", "side_px"), [(False, 64), (True, 96)])
def test_masks_follow_the_pixels_at_both_sizes(tmp_path, finishing, side_px):
    path = photo(tmp_path / "a.png", (160, 120), [0.1, 0.5, 0.6, 1])
    Image.open(path).convert("L").point(lambda grey: grey < 70).save(tmp_path / "mask.png")
    street = Sample(path, "", "", "train", mask_path=tmp_path / "mask.png")
    plan = recipe(task="segmenter", side_px=96, crop_px=64, augmentation=dict.fromkeys(Augmentation.model_fields, 0))
    batch = RoadBatches(plan, Data([], [street], []), seed=0).next(finishing=finishing)
    road, dark = batch["mask"] == ROAD, batch["image"][..., 0] < 70
    assert road.shape == (4, side_px, side_px)
    assert (road & dark).sum() / (road | dark).sum() > 0.9
