"""Runs the model on a CPU without torch, whose import takes longer than reading a drawing does.

ncnn runs the convolutions and ONNX Runtime the GNN. Their graphs come from `molgraph.networks.export` and hold no
weights, so they serve any model folder.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from molgraph.locate.maps import LocatorMaps
from molgraph.networks import weights
from molgraph.networks.convolutions import Convolutions
from molgraph.networks.padding import LOCATOR_MARGIN, LOCATOR_STEP, READER_STEP, padded, trimmed
from molgraph.pixels import Ink
from molgraph.recognise.classes import NODE_CLASSES, Edge, Script
from molgraph.recognise.supergraph import (
    LEAST_HEAT,
    Floats,
    Indices,
    Supergraph,
    candidate_edges,
    find_keypoints,
    merged,
)

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

GRAPHS = Path(__file__).parent / "graphs"


class CpuNetworks:
    """One image at a time, on one core: a CPU gains nothing from batches."""

    def __init__(self, model: weights.Folder) -> None:
        tensors, scout = weights.read(model), weights.read_scout(model)
        self._locator = Convolutions(GRAPHS / "locator.param", tensors)
        self._backbone = Convolutions(GRAPHS / "backbone.param", tensors)
        self._scout = Convolutions(GRAPHS / "scout.param", scout) if scout else self._backbone
        self._classifier = _session(tensors)

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        return [trimmed(self._locator(padded(ink, LOCATOR_STEP, LOCATOR_MARGIN))[0], ink) for ink in inks]

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        return [self._recognise(ink, quick) for ink in inks]

    def look(self, ink: Ink, quick: bool = False) -> tuple[Floats, Floats, Floats]:
        """The features, and the place and heat of each keypoint."""
        features, [heatmap] = (self._scout if quick else self._backbone)(padded(ink, READER_STEP))
        xy, heat = find_keypoints(heatmap, ink)
        if quick:  # The scout's peaks are blunt. A faint keypoint has the backbone asked.
            heat[merged(heatmap, xy)] = LEAST_HEAT
        return features, xy, heat

    def _recognise(self, ink: Ink, quick: bool) -> Supergraph:
        features, xy, heat = self.look(ink, quick)
        pairs = candidate_edges(xy, ink)
        nodes, scripts, edges = self.classify(features, xy, pairs)
        return Supergraph(xy, heat, nodes, scripts.argmax(1), pairs, edges)

    def classify(self, features: Floats, xy: Floats, pairs: Indices) -> list[Floats]:
        """The probabilities of node class, script and edge class."""
        if not len(pairs):  # The graph's reshapes fail on nothing, and with no edge there is no drawing.
            shapes = (len(xy), NODE_CLASSES), (len(xy), len(Script)), (0, len(Edge))
            return [np.zeros(shape, np.float32) for shape in shapes]
        return self._classifier.run(None, {"features": features, "xy": xy, "pairs": pairs})


def _session(tensors: Mapping[str, np.ndarray]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_pattern = False  # No two images have the same size.
    own = {name: array for name, array in tensors.items() if name.startswith("classifier") and array.ndim}
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in own.values()]
    options.add_external_initializers(list(own), values)
    try:
        return onnxruntime.InferenceSession(GRAPHS / "classifier.onnx", options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no base class.
        raise weights.ModelError(f"The weights are not for this release's networks: {error}") from error
