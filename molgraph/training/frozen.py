"""A model's reader, in steps. What its backbone sees in an image can be kept, and shown to any GNN."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from molgraph.networks import weights
from molgraph.networks.onnx_engine import OnnxEngine
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats, Supergraph, candidate_edges, find_keypoints


class Sight(NamedTuple):
    """An image's features, and the keypoints that were found in it."""

    ink: Ink
    features: Floats
    xy: Floats
    heat: Floats


class FrozenReader:
    def __init__(self, model: Path | None) -> None:
        self._engine = OnnxEngine(weights.read(model))

    def look(self, ink: Ink) -> Sight:
        (features,), (heatmap,) = self._engine.look(np.pad(ink, [(0, -side % 16) for side in ink.shape])[None])
        return Sight(ink, features, *find_keypoints(heatmap, ink))

    def classify(self, sight: Sight) -> Supergraph:
        pairs = candidate_edges(sight.xy, sight.ink)
        ((nodes, scripts, edges),) = self._engine.classify(sight.features[None], [sight.xy], [pairs])
        return Supergraph(sight.xy, sight.heat, nodes, scripts.argmax(1), pairs, edges)
