"""An `onnxruntime` backend for the Triton of NVIDIA's wheel, which can also be made to fail while it says "ready"."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
import triton_python_backend_utils as backend


class TritonPythonModel:
    def initialize(self, arguments):
        config = json.loads(arguments["model_config"])
        self.output = config["output"][0]["name"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        path = Path(arguments["model_repository"], arguments["model_version"], "model.onnx")
        self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def execute(self, requests):
        return [self.answer(request) for request in requests]

    def answer(self, request):
        while (fault := _fault()) == "hang":
            time.sleep(0.05)
        if fault == "error":
            return backend.InferenceResponse(error=backend.TritonError("CUDA failure 700: an illegal memory access"))
        image = backend.get_input_tensor_by_name(request, "image").as_numpy()
        output = self.session.run([self.output], {"image": image})[0]
        spoilt = {"empty": output[:, :0], "nan": np.full_like(output, np.nan)}
        return backend.InferenceResponse([backend.Tensor(self.output, spoilt.get(fault, output))])


def _fault():
    with suppress(FileNotFoundError):
        return Path(os.environ["FAULT_FILE"]).read_text()
    return None
