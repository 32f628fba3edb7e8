import json
import shutil
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from PIL import Image

from roadtriage_core.errors import UserError
from roadtriage_core.imaging import images
from roadtriage_core.inference import shipped_repository, versions, vision
from roadtriage_core.inference.embedded_models import EmbeddedModels
from roadtriage_training import checkpoints
from roadtriage_training.export.onnx_file import read_weights, scale_odds, to_onnx
from roadtriage_training.export.triton_config import config_files
from roadtriage_training.recipe import MODEL_NAMES, Recipe, load_recipe
from roadtriage_training.repository import add_version, newest_model
from tests.training.drawn import TINY, photo, roadtriage, write, yolo_folder


def recipe_file(folder, **fields):
    fields = {"task": "detector", **TINY, "damage": ["city"], **fields}
    return write(folder / "recipe.toml", "\n".join(f"{key} = {json.dumps(value)}" for key, value in fields.items()))


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """A folder with drawn potholes, a recipe, and a run that has learnt to find them."""
    folder = tmp_path_factory.mktemp("data")
    yolo_folder(folder / "city", train=40, val=20, undamaged=10)
    plan = recipe_file(folder, architecture="test_resnet", epochs=24, batch_size=8, learning_rate=0.01, finish_share=1)
    roadtriage("train", plan, "--data", folder, "--out", folder / "run")
    roadtriage("export", folder / "run", "--data", folder, "--models", folder / "models", "--max-drop", 1)
    return folder


def test_an_exported_run_finds_what_it_was_taught(city, tmp_path):
    model = newest_model(city / "models", "road_detector")
    roadtriage("evaluate", city / "recipe.toml", "--data", city, "--model", model, "--out", tmp_path)
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert figures["Damage"]["city"]["mAP50, 3 classes"] > 0.8
    assert figures["Model"]["model.onnx"]["MB"] == model.stat().st_size / 1e6
    assert {path.name for path in (city / "models").iterdir()} == set(MODEL_NAMES.values())


@pytest.mark.parametrize("size_wh", [(300, 150), (150, 300)])
def test_training_and_serving_agree_on_boxes(city, tmp_path, size_wh):
    box = [0.5, 0.1, 0.9, 0.5]
    image = vision.model_input(images.decode(photo(tmp_path / "a.jpg", size_wh, box).read_bytes()).rgb, 64)
    trained = checkpoints.trained_network(city / "run")[1](torch.tensor(image[None]))[0].detach().numpy()
    served = EmbeddedModels(city / "models").get("road_detector").infer(image)[0][0]
    found = [vision.decode_boxes(output, 0.05).boxes_xyxy[0] for output in (trained, served)]
    assert found[0] == pytest.approx(found[1], abs=0.01)
    assert found[1] == pytest.approx(box, abs=0.1)


def test_calibration_moves_scores_and_leaves_boxes(city):
    recipe, network = checkpoints.trained_network(city / "run")
    model, image = to_onnx(network, recipe), np.zeros((1, 64, 64, 3), np.uint8)
    scale_odds(model, np.array([1, 2, 3, 0.5]))
    before = network(torch.tensor(image))[0].detach().numpy()
    after = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"image": image})[0][0]
    np.testing.assert_allclose(after[:5], before[:5], atol=1e-4)
    np.testing.assert_allclose(after[6] / (1 - after[6]), 3 * before[6] / (1 - before[6]), rtol=0.05, atol=1e-6)


def test_each_export_is_a_new_version_and_keeps_an_operators_configuration(city, tmp_path):
    shutil.copytree(city / "models", tmp_path, dirs_exist_ok=True)
    config = tmp_path / "road_detector/config.pbtxt"
    config.write_text(config.read_text().replace("count: 1", "count: 4"))
    first, sizes = versions(tmp_path, "road_detector"), []
    for precision in ("fp32", "int8"):
        options = ("--precision", precision, "--max-drop", 0.3)
        roadtriage("export", city / "run", "--data", city, "--models", tmp_path, *options)
        sizes.append(newest_model(tmp_path, "road_detector").stat().st_size)
    assert versions(tmp_path, "road_detector") == [*first, first[-1] + 1, first[-1] + 2]
    assert sizes[0] > 1.5 * newest_model(city / "models", "road_detector").stat().st_size > 1.5 * sizes[1]
    assert "count: 4" in config.read_text()


def test_a_worse_model_is_refused(city, tmp_path):
    before = versions(city / "models", "road_detector")
    roadtriage(
        "train", recipe_file(tmp_path, architecture="test_resnet", epochs=0.1), "--data", city, "--out", tmp_path
    )
    with pytest.raises(UserError, match=r"Nothing was exported: mAP50, 3 classes is 0\.\d+, against"):
        roadtriage("export", tmp_path, "--data", city, "--models", city / "models")
    assert versions(city / "models", "road_detector") == before


@pytest.mark.parametrize(
    ("val", "undamaged", "message"),
    [
        (1, 10, r"at least 20 validation photos with damage \(it has 1\)\. .* 40 with damage are enough"),
        (20, 0, r"at least 10 validation photos of undamaged road \(it has 0\)\. Add fully labelled photos"),
    ],
)
def test_too_few_photos_to_judge_a_model_are_refused(city, tmp_path, val, undamaged, message):
    yolo_folder(tmp_path / "city", val=val, undamaged=undamaged)
    with pytest.raises(UserError, match=message):
        roadtriage("export", city / "run", "--data", tmp_path, "--models", tmp_path / "models", "--max-drop", 1)


def test_more_false_alarms_are_refused(city, tmp_path):
    shutil.copytree(city / "city", tmp_path / "city")
    for index in range(3):  # Black manhole covers, which the run takes for potholes.
        photo(tmp_path / f"city/images/val/sound-{index}.jpg", box_xyxy=[0.2, 0.2, 0.6, 0.6], seed=index)
    recipe, network = checkpoints.trained_network(city / "run")
    scale_odds(blind := to_onnx(network, recipe), np.full(4, 1e-9))
    add_version(tmp_path / "models", "road_detector", blind)
    with pytest.raises(UserError, match="raises a false alarm on 3 of 10 undamaged photos, against 0 for"):
        roadtriage("export", city / "run", "--data", tmp_path, "--models", tmp_path / "models")
    assert versions(tmp_path / "models", "road_detector") == [2]


def test_a_run_is_seeded_and_resumes(city, tmp_path):
    def train(run, *options):
        roadtriage("train", recipe_file(tmp_path, architecture="test_resnet"), "--data", city, "--out", run, *options)
        return checkpoints.load(run)

    first, again = (train(tmp_path / name, "--epochs", 0.2) for name in "ab")
    torch.testing.assert_close(first["network"], again["network"], atol=0, rtol=0)
    resumed = train(tmp_path / "a", "--epochs", 0.3)
    assert (first["step"], resumed["step"], resumed["optimiser"]["state"][0]["step"]) == (2, 3, 3)
    assert train(tmp_path / "c", "--minutes", 1e-9)["step"] == 1
    with pytest.raises(UserError, match="a run of another recipe"):
        train(tmp_path / "a", "--seed", 1)


def test_fine_tuning_starts_from_the_shipped_weights(city, tmp_path):
    plan = write(tmp_path / "small.toml", 'extends = "fine-tune"\nside_px = 64\ncrop_px = 64\nbatch_size = 2')
    roadtriage("train", plan, "--data", city / "city", "--out", tmp_path, "--epochs", 0.01)
    shipped = {
        each.name: each for each in onnx.load(newest_model(shipped_repository(), "road_detector")).graph.initializer
    }
    tuned = checkpoints.load(tmp_path)["network"]
    weight = onnx.numpy_helper.to_array(shipped["top8.0.weight.fp16"])
    np.testing.assert_allclose(tuned["top8.0.weight"], weight, atol=1e-4)
    first = read_weights(newest_model(shipped_repository(), "road_detector"))
    np.testing.assert_array_equal(tuned["top8.1.running_mean"], first["top8.1.running_mean"])
    with pytest.raises(UserError, match="no run, FP32 or FP16 export of the recipe's architecture"):
        roadtriage("train", plan, "--data", city / "city", "--out", tmp_path / "other", "--architecture", "test_resnet")


def test_a_run_starts_from_another_and_counts_core_minutes(city, tmp_path):
    fields = {"architecture": "test_resnet", "start_from": str(city / "run"), "clock": "cpu", "drop_path": 0.2}
    roadtriage("train", recipe_file(tmp_path, **fields), "--data", city, "--out", tmp_path, "--minutes", 1e-6)
    first, second = checkpoints.load(city / "run"), checkpoints.load(tmp_path)
    assert second["step"] == 1
    torch.testing.assert_close(second["average"]["top8.0.weight"], first["average"]["top8.0.weight"], atol=1e-4, rtol=0)


def test_a_model_keeps_its_share_of_the_first_weights_across_an_interruption(city, tmp_path):
    fields = {"architecture": "test_resnet", "start_from": str(city / "run"), "start_share": 0.75, "average_steps": 1}
    for epochs in (0.5, 1):
        roadtriage("train", recipe_file(tmp_path, **fields), "--data", city, "--out", tmp_path, "--epochs", epochs)
    start, saved = checkpoints.load(city / "run")["average"]["top8.0.weight"], checkpoints.load(tmp_path)
    learnt, kept = (saved[weights]["top8.0.weight"] - start for weights in ("network", "average"))
    assert learnt.abs().max() > 1e-4
    torch.testing.assert_close(kept, learnt / 4, atol=1e-6, rtol=0)


def test_a_run_from_before_a_recipes_newest_keys_goes_on_as_it_began(city, tmp_path):
    fields = {"architecture": "test_resnet", "start_from": str(city / "run")}
    roadtriage("train", recipe_file(tmp_path, **fields), "--data", city, "--out", tmp_path, "--epochs", 0.1)
    saved = checkpoints.load(tmp_path)
    del saved["start"], saved["recipe"]["start_share"]
    checkpoints.save(tmp_path, saved)
    plan = recipe_file(tmp_path, **fields, start_share=0.5)
    roadtriage("train", plan, "--data", city, "--out", tmp_path, "--epochs", 0.2)
    resumed = checkpoints.load(tmp_path)
    assert (resumed["step"], resumed["recipe"]["start_share"]) == (2, 0)


def test_a_segmenter_from_training_to_its_page(city, tmp_path):
    shutil.copytree(city / "city/images", tmp_path / "road/images")
    for path in (tmp_path / "road/images").rglob("*.jpg"):
        mask = tmp_path / "road/masks" / path.parent.name / f"{path.stem}.png"
        mask.parent.mkdir(parents=True, exist_ok=True)
        Image.open(path).convert("L").point(lambda grey: grey > 70).save(mask)
    quick = {"architecture": "test_resnet", "epochs": 8, "learning_rate": 0.02}
    plan = recipe_file(tmp_path, task="segmenter", damage=[], road=["road"], **quick)
    roadtriage("train", plan, "--data", tmp_path, "--out", tmp_path / "run")
    roadtriage("export", tmp_path / "run", "--data", tmp_path, "--models", tmp_path / "models", "--max-drop", 1)
    model = newest_model(tmp_path / "models", "road_segmenter")
    roadtriage("evaluate", plan, "--data", tmp_path, "--model", model, "--out", tmp_path)
    assert json.loads((tmp_path / "figures.json").read_text())["Road masks"]["all"]["IoU"] > 0.9
    with pytest.raises(UserError, match="is not a road_segmenter"):
        other = newest_model(tmp_path / "models", "road_detector")
        roadtriage("evaluate", plan, "--data", tmp_path, "--model", other, "--out", tmp_path)


def test_without_the_extra(monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, "roadtriage_training.train", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UserError, match=r"needs the `train` extra \(torch is missing\)"):
        roadtriage("train", "detector", "--data", tmp_path, "--out", tmp_path)


@pytest.mark.parametrize("recipe", ["segmenter-blur", "detector-shipped", "bridge"])
def test_a_shipped_model_comes_from_its_recipe(recipe):
    name = load_recipe(recipe).model_name
    model = onnx.load(newest_model(shipped_repository(), name))
    assert Recipe.model_validate_json(model.metadata_props[0].value) == load_recipe(recipe)
    assert [node.op_type for node in model.graph.node if "image" in node.input] == ["Cast"], "for TensorRT"
    for file, text in config_files(name, model).items():
        assert (shipped_repository() / name / file).read_text() == text


def test_the_shipped_models_are_small():
    sizes = {path.parts[-3]: path.stat().st_size for path in shipped_repository().glob("*/*/model.onnx")}
    assert sum(sizes.values()) <= 30e6 and sizes["bridge_detector"] <= 10e6
