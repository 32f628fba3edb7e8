"""Runs the ONNX files of a Triton model repository in this process."""

import sys
import threading
from pathlib import Path

import numpy as np

from roadtriage_core.arrays import Floats, Pixels
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.inference import versions

# Importing OpenVINO's model converter sends a usage report. OpenVINO carries on without it.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

_first_inference = threading.Lock()


class OpenVinoModel:
    def __init__(self, path: Path, precision: str | None = None) -> None:
        """`precision` is `f32` or `bf16`; by default it is the fastest that the processor has."""
        self._version = f"{path.parent.parent.name}/{path.parent.name}"
        core = openvino.Core()
        try:
            network = core.read_model(path)
        except RuntimeError as error:
            raise UserError(f"{path} is not an ONNX model that can be run: {error}") from error
        self.side_px: int = network.input().partial_shape[1].get_length()
        network.reshape([1, self.side_px, self.side_px, 3])
        # One single-threaded stream: each caller infers on its own thread, which beats splitting one photo over cores.
        config = {"INFERENCE_NUM_THREADS": 1, "NUM_STREAMS": 0, "ENABLE_CPU_PINNING": False}
        if precision:
            config["INFERENCE_PRECISION_HINT"] = precision  # type: ignore[assignment]
        self._compiled = core.compile_model(network, "CPU", config)
        self._local = threading.local()
        # OpenVINO's first call sets up a table that other threads wait for while they hold the GIL, which it needs.
        with _first_inference:
            self.infer(np.zeros((self.side_px, self.side_px, 3), np.uint8))

    def infer(self, image: Pixels) -> tuple[Floats, str]:
        try:
            if not hasattr(self._local, "request"):
                self._local.request = self._compiled.create_infer_request()
            return self._local.request.infer(image[None], share_inputs=False)[0][0], self._version
        except RuntimeError as error:
            raise OutageError(f"The model {self._version} failed: {error}") from error


class OpenVinoModels:
    """The newest version of each model, loaded when it is first needed."""

    def __init__(self, repository: Path, precision: str | None = None) -> None:
        self._repository, self._precision = repository, precision
        self._loaded: dict[str, OpenVinoModel] = {}
        self._loading = threading.Lock()

    def get(self, name: str) -> OpenVinoModel:
        with self._loading:
            if name not in self._loaded:
                found = versions(self._repository, name)
                if not found:
                    raise OutageError(f"There is no {self._repository / name}/VERSION/model.onnx.")
                path = self._repository / name / str(found[-1]) / "model.onnx"
                self._loaded[name] = OpenVinoModel(path, self._precision)
            return self._loaded[name]

    def close(self) -> None:
        self._loaded.clear()
