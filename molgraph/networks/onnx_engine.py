"""Runs the model with ONNX Runtime, which on a CPU starts in a tenth of torch's time and folds the batch norms itself.

The graphs come from `molgraph.networks.export` and hold no weights, so they serve any model folder.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from molgraph.networks.weights import ModelError
from molgraph.recognise.classes import NODE_CLASSES, Edge, Script
from molgraph.recognise.supergraph import Floats, Indices

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

GRAPHS = Path(__file__).parent / "graphs"
STEPS = {"locate": "locator", "look": "backbone", "classify": "classifier"}
"""Each of the model's steps, and the network whose weights it takes."""


class OnnxEngine:
    def __init__(self, weights: Mapping[str, np.ndarray], threads: int) -> None:
        self._locate, self._look, self._classify = (_session(step, weights, threads) for step in STEPS)

    def locate(self, batch: NDArray[np.uint8]) -> Floats:
        return self._locate.run(None, {"ink": batch})[0]

    def look(self, batch: NDArray[np.uint8], quick: bool) -> tuple[Floats, Floats]:
        features, heatmaps = self._look.run(None, {"ink": batch})
        return features, heatmaps

    def classify(self, features: Floats, xy: Sequence[Floats], pairs: Sequence[Indices]) -> Sequence[Sequence[Floats]]:
        return list(map(self._classify_one, features, xy, pairs))

    def _classify_one(self, features: Floats, xy: Floats, pairs: Indices) -> Sequence[Floats]:
        if not len(pairs):  # The graph's reshapes fail on nothing, and with no edge there is no drawing.
            shapes = (len(xy), NODE_CLASSES), (len(xy), len(Script)), (0, len(Edge))
            return [np.zeros(shape, np.float32) for shape in shapes]
        return self._classify.run(None, {"features": features, "xy": xy, "pairs": pairs})


def _session(step: str, weights: Mapping[str, np.ndarray], threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_mem_pattern = False  # No two images have the same size.
    own = {name: array for name, array in weights.items() if name.startswith(STEPS[step]) and array.ndim}
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in own.values()]
    options.add_external_initializers(list(own), values)
    try:
        return onnxruntime.InferenceSession(GRAPHS / f"{step}.onnx", options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base class.
        raise ModelError(f"The weights are not for this release's networks: {error}") from error
