import numpy as np
import pytest
import timm
import torch

from roadtriage_core.errors import UserError
from roadtriage_training import teacher
from roadtriage_training.data.samples import Sample
from roadtriage_training.networks.architectures import build
from tests.training.drawn import photo, recipe

CPU = torch.device("cpu")


@pytest.fixture
def small_teacher(monkeypatch):
    """A real vision transformer with random weights, in place of a download."""
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, pretrained, **options: create(name, **options))
    return "test_vit"


def test_each_cell_is_described_once_and_damage_weighs_more(tmp_path, small_teacher):
    box = [0.5, 0.25, 1.0, 0.5]
    photos = [Sample(photo(tmp_path / f"{seed}.png", box_xyxy=box, seed=seed), "", "", "train") for seed in range(6)]
    photos[1].labels = np.array([[3, *box]])
    plan = recipe(teacher=small_teacher)
    table = teacher.describe(plan, photos, tmp_path, CPU, bf16=False)
    assert not table[0].any() and np.isfinite(table).all()
    assert np.argwhere(table[1:, 0].reshape(6, 4, 4) > 1).tolist() == [[1, 1, 2], [1, 1, 3]]
    for each in photos:
        each.path.unlink()
    np.testing.assert_array_equal(teacher.describe(plan, photos, tmp_path, CPU, bf16=False), table)


def test_the_lesson_teaches_the_backbone_what_the_teacher_saw():
    torch.manual_seed(0)
    backbone = teacher.backbone_of(build(recipe(architecture="test_resnet"))).train()
    colours = torch.randint(256, (32, 4, 4, 3), dtype=torch.uint8)
    image = colours.repeat_interleave(16, 1).repeat_interleave(16, 2)
    origins = torch.arange(32 * 16).view(32, 4, 4).repeat_interleave(2, 1).repeat_interleave(2, 2)
    descriptions = np.column_stack([np.ones(32 * 16), colours.view(-1, 3).numpy() / 74 - 1.7])
    lesson, optimiser, losses = (
        teacher.Lesson(backbone, descriptions),
        torch.optim.Adam(backbone.parameters(), 3e-3),
        [],
    )
    for _ in range(30):
        backbone(image)
        optimiser.zero_grad()
        losses.append(lesson.loss(origins))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0] / 3


@pytest.mark.parametrize("name", ["nonesuch", "test_resnet"])
def test_a_teacher_that_is_no_vision_transformer(tmp_path, small_teacher, name):
    with pytest.raises(UserError, match=f"Cannot fetch `{name}`"):
        teacher.describe(recipe(teacher=name), [], tmp_path, CPU, bf16=False)


def test_a_network_without_a_backbone_cannot_be_taught():
    with pytest.raises(UserError, match="needs a timm backbone"):
        teacher.backbone_of(build(recipe(architecture="yolo11n")))
