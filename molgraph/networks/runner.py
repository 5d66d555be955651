"""Takes images through a CPU's engine, one at a time: it gains nothing from batches."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.maps import STRIDE, LocatorMaps
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats, Indices, Supergraph, candidate_edges, find_keypoints

LOCATOR_STEP, READER_STEP = 32, 16
"""The networks' coarsest strides. Sides are padded to a multiple."""
LOCATOR_MARGIN = 16


class Engine(Protocol):
    def locate(self, batch: NDArray[np.uint8]) -> Floats: ...

    def look(self, batch: NDArray[np.uint8], quick: bool) -> tuple[Any, Floats]:
        """Features, in whatever form `classify` wants them, and heatmaps."""

    def classify(self, features: Any, xy: Sequence[Floats], pairs: Sequence[Indices]) -> Sequence[Sequence[Floats]]:
        """For each image, the probabilities of node class, script and edge class."""


class Runner:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        return [trimmed(self.engine.locate(_batch(ink, LOCATOR_STEP, LOCATOR_MARGIN))[0], ink) for ink in inks]

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        return [self._recognise(ink, quick) for ink in inks]

    def _recognise(self, ink: Ink, quick: bool) -> Supergraph:
        features, [heatmap] = self.engine.look(_batch(ink, READER_STEP), quick)
        xy, heat = find_keypoints(heatmap, ink)
        pairs = candidate_edges(xy, ink)
        [(nodes, scripts, edges)] = self.engine.classify(features, [xy], [pairs])
        return Supergraph(xy, heat, nodes, scripts.argmax(1), pairs, edges)


def padded_shape(ink: Ink, step: int, margin: int) -> tuple[int, int]:
    height, width = (-(-(side + 2 * margin) // step) * step for side in ink.shape)
    return height, width


def trimmed(maps: Floats, ink: Ink) -> LocatorMaps:
    """Without the margin and the padding that `ink` was given."""
    rim, (height, width) = LOCATOR_MARGIN // STRIDE, (-(-side // STRIDE) for side in ink.shape)
    return LocatorMaps(*maps[:, rim : rim + height, rim : rim + width])


def _batch(ink: Ink, step: int, margin: int = 0) -> NDArray[np.uint8]:
    batch = np.zeros((1, *padded_shape(ink, step, margin)), np.uint8)
    batch[0, margin : margin + ink.shape[0], margin : margin + ink.shape[1]] = ink
    return batch
