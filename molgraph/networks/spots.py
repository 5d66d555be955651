"""Where the scout is unsure. Doubt is mostly about one glyph or bond, so the backbone need look only there."""

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.supergraph import FULL_HEAT, Indices, Supergraph

_CELL = 4
_CORE, _CONTEXT = 3, 7
"""In cells: how far a spot reaches, and how much further the backbone sees."""
_SURE_OF_NODE, _SURE_OF_EDGE = 0.99, 0.98
"""Above these the backbone differs from the scout about one time in a thousand, and just below about one in fifty."""
_FEW, _HOPELESS = 8, 0.3
"""With more doubts than so many, and that share of the keypoints, it is no drawing or needs a whole look anyway."""
_MEANINGS = np.eye(len(Edge), dtype=np.float32)
_MEANINGS[[Edge.TEXT, Edge.STACK]] = _MEANINGS[Edge.NONE]

type Cells = NDArray[np.bool_]


def doubtful_spots(graph: Supergraph, suspects: Indices, shape: tuple[int, ...]) -> Cells | None:
    """The cells around unsure keypoints and bonds, and around the keypoints that are `suspects`."""
    is_real = graph.nodes.argmax(1) != Mark.NONE
    nodes = np.flatnonzero((graph.nodes.max(1) < _SURE_OF_NODE) | (is_real & (graph.heat < FULL_HEAT)))
    pairs = graph.pairs[((graph.edges @ _MEANINGS).max(1) < _SURE_OF_EDGE) & is_real[graph.pairs].all(1)]
    lines = np.concatenate([pairs, np.concatenate([nodes, suspects])[:, None].repeat(2, 1)])
    if not 0 < len(lines) < _FEW + _HOPELESS * len(graph.xy):
        return None
    spots = np.zeros(shape, np.uint8)
    cv2.polylines(spots, list((graph.xy[lines] / _CELL).astype(np.int32)), False, 1)
    return _grown(spots, _CORE).view(bool)


def around(spots: Cells, ink: Ink) -> Ink:
    """Only the ink that bears on the spots."""
    near = _grown(spots.view(np.uint8), _CONTEXT)
    return ink * cv2.resize(near, None, fx=_CELL, fy=_CELL, interpolation=cv2.INTER_NEAREST)[: len(ink), : ink.shape[1]]


def _grown(mask: NDArray[np.uint8], cells: int) -> NDArray[np.uint8]:
    return cv2.dilate(mask, np.ones((2 * cells + 1,) * 2, np.uint8))
