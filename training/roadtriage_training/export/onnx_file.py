"""Writes networks as ONNX, and reads their weights back."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from roadtriage_training.recipe import Recipe

OPSET = 19
HALF_SUFFIX = ".fp16"


def to_onnx(network: torch.nn.Module, recipe: Recipe) -> onnx.ModelProto:
    """An FP32 graph whose weights keep their state-dict names. Runtimes fold the batch norms when they load it."""
    image = torch.zeros(1, recipe.side_px, recipe.side_px, 3, dtype=torch.uint8)
    output = "road_logits" if recipe.task == "segmenter" else "boxes"
    with torch.no_grad():
        shape = network.eval()(image).shape[1:]
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # The tracer warns of every size that it takes as fixed.
        torch.onnx.export(
            network,
            (image,),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=["image"],
            output_names=[output],
            dynamic_axes={"image": {0: "N"}},
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # Otherwise equal weights are merged under one name.
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[1:]
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, ["N", *shape]))
    helper.set_model_props(model, {"recipe": recipe.model_dump_json()})
    return model


def halve_weights(model: onnx.ModelProto) -> None:
    """Stores weights as FP16 behind casts. Vectors stay FP32: they are small, and variances can underflow."""
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and sum(size > 1 for size in tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + HALF_SUFFIX)
            )
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
