"""Opens the graphs of `molgraph.networks.export` in ONNX Runtime. They hold no weights, so they serve any model."""

import os
from pathlib import Path

from molgraph.networks.quantise import Arrays
from molgraph.networks.weights import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

GRAPHS = Path(__file__).parent / "graphs"

type Session = onnxruntime.InferenceSession


def open_session(graph: str, numbers: Arrays) -> Session:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_pattern = False  # No two images have the same size.
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in numbers.values()]
    options.add_external_initializers(list(numbers), values)
    try:
        return onnxruntime.InferenceSession(GRAPHS / f"{graph}.onnx", options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base class.
        raise ModelError(f"The weights are not for this release's networks: {error}") from error
