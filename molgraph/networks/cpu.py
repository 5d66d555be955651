"""Runs the model on a CPU with ONNX Runtime, and without torch, whose import takes longer than reading a drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.maps import LocatorMaps
from molgraph.networks import weights
from molgraph.networks.convolutions import Convolutions
from molgraph.networks.padding import LOCATOR_MARGIN, LOCATOR_STEP, READER_STEP, padded, trimmed
from molgraph.networks.sessions import open_session
from molgraph.networks.spots import around, doubtful_spots
from molgraph.pixels import Ink
from molgraph.recognise.classes import NODE_CLASSES, Edge, Script
from molgraph.recognise.supergraph import (
    Floats,
    Indices,
    Supergraph,
    candidate_edges,
    find_keypoints,
    merged,
)
from molgraph.text.spelling import ILLEGIBLE, Spelling, as_line, decoded


class Features(NamedTuple):
    levels: NDArray[np.uint8]
    step: np.ndarray
    """What one level is worth."""


class CpuNetworks:
    """One image at a time, on one core: a CPU gains nothing from batches."""

    def __init__(self, model: weights.Folder) -> None:
        tensors, scout, ranges = weights.read(model), weights.read_scout(model), weights.read_ranges(model)
        self._classifier = open_session("classifier", weights.of_classifier(tensors))
        self._locator = Convolutions("locator", tensors, ranges[weights.LOCATOR])
        self._backbone = Convolutions("backbone", tensors, ranges[weights.READER])
        self._scout = Convolutions("scout", scout, ranges[weights.SCOUT]) if scout else self._backbone

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        found = (self._locator(padded(ink, LOCATOR_STEP, LOCATOR_MARGIN))[0] for ink in inks)
        return [trimmed(maps.transpose(2, 0, 1), ink) for maps, ink in zip(found, inks, strict=True)]

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        return [self._recognise(ink, quick) for ink in inks]

    def look(self, ink: Ink, quick: bool = False) -> tuple[Features, Floats]:
        """The features and the heatmap."""
        network = self._scout if quick else self._backbone
        levels, heats = network(padded(ink, READER_STEP))
        return Features(levels, network.numbers["backbone.heat.0.input_step"]), heats[..., 0]

    def _recognise(self, ink: Ink, quick: bool) -> Supergraph:
        features, heatmap = self.look(ink, quick)
        graph = self.judge(ink, features, *find_keypoints(heatmap, ink))
        if not quick or self._scout is self._backbone:
            return graph
        spots = doubtful_spots(graph, merged(heatmap, graph.xy), features.levels.shape[:2])
        if spots is None:
            return graph
        closer, closer_heatmap = self.look(around(spots, ink))
        features.levels[spots] = cv2.convertScaleAbs(closer.levels[spots], alpha=float(closer.step / features.step))
        np.copyto(heatmap, closer_heatmap, where=spots.repeat(2, 0).repeat(2, 1))
        return self.judge(ink, features, *find_keypoints(heatmap, ink))

    def judge(self, ink: Ink, features: Features, xy: Floats, heat: Floats) -> Supergraph:
        pairs = candidate_edges(xy, ink)
        nodes, scripts, edges = self.classify(features, xy, pairs)
        return Supergraph(xy, heat, nodes, scripts.argmax(1), pairs, edges)

    def classify(self, features: Features, xy: Floats, pairs: Indices) -> list[Floats]:
        """The probabilities of node class, script and edge class."""
        if not len(pairs):  # The graph's reshapes fail on nothing, and with no edge there is no drawing.
            shapes = (len(xy), NODE_CLASSES), (len(xy), len(Script)), (0, len(Edge))
            return [np.zeros(shape, np.float32) for shape in shapes]
        return self._classifier.run(None, {**features._asdict(), "xy": xy, "pairs": pairs})


class CpuSpeller:
    def __init__(self, model: weights.Folder) -> None:
        self._session = open_session("speller", weights.read_speller(model))

    def __call__(self, ink: Ink) -> Spelling:
        line = as_line(ink)
        return ILLEGIBLE if line is None else decoded(self._session.run(None, {"ink": line})[0])
