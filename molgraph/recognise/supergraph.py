"""Keypoints, and the supergraph of every edge that they might have."""

from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.errors import MolgraphError
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]

MAX_KEYPOINTS = 10_000
_HEAT_STRIDE = 2
_LEAST_HEAT = 0.25
_RIM = 6
"""Cells at the heatmap's edge, which training leaves unsupervised."""
_AROUND = np.array([(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
_LONGEST_EDGE = 9 * UNIT
_PROBES = np.linspace(0.2, 0.8, 9, dtype=np.float32)[:, None]


class TooManyKeypoints(MolgraphError):
    pass


@dataclass(frozen=True)
class Supergraph:
    """The reader's opinion of one image: n keypoints and m candidate edges, with class probabilities for each."""

    xy: Floats
    heat: Floats
    nodes: Floats
    scripts: Indices
    pairs: Indices
    edges: Floats


def find_keypoints(heatmap: Floats, ink: Ink) -> tuple[Floats, Floats]:
    """The position in pixels and the height of each peak that lies on ink."""
    on_ink = cv2.dilate(ink, np.ones((11, 11), np.uint8))[::_HEAT_STRIDE, ::_HEAT_STRIDE] > 40
    heatmap = heatmap[: on_ink.shape[0], : on_ink.shape[1]]
    peaks = on_ink & (heatmap > _LEAST_HEAT) & (heatmap == cv2.dilate(heatmap, np.ones((3, 3), np.uint8)))
    cells = np.argwhere(peaks[_RIM:-_RIM, _RIM:-_RIM])[:, ::-1] + _RIM
    if len(cells) > MAX_KEYPOINTS:
        raise TooManyKeypoints(f"a region has {len(cells):,} keypoints; the limit is {MAX_KEYPOINTS:,}")
    around = cells[:, None] + _AROUND
    weights = heatmap[around[..., 1], around[..., 0]] ** 3
    centres = cells + weights @ _AROUND / weights.sum(1, keepdims=True)
    return ((centres + 0.5) * _HEAT_STRIDE).astype(np.float32), heatmap[cells[:, 1], cells[:, 0]]


def candidate_edges(xy: Floats, ink: Ink) -> Indices:
    """Pairs of keypoints that are close or joined by ink, each from left to right. The weights depend on this rule."""
    pairs = _pairs_within(xy, _LONGEST_EDGE)
    start, step = xy[pairs[:, 0]], xy[pairs[:, 1]] - xy[pairs[:, 0]]
    probes = (start[:, None] + _PROBES * step[:, None]).astype(np.int32)
    inked = (cv2.dilate(ink, np.ones((7, 7), np.uint8))[probes[..., 1], probes[..., 0]] > 48).sum(1)
    length = np.linalg.norm(step, axis=1) / UNIT
    return pairs[(length < 1.35) | ((length < 2.6) & (inked >= 7)) | (inked == len(_PROBES))]


def _pairs_within(xy: Floats, reach: float) -> Indices:
    rank = xy[:, 0] + 0.26 * xy[:, 1]  # Tilted, so that a vertical bond has a steady direction.
    points = xy[:, 0] + 1j * xy[:, 1]
    pairs = [np.empty((0, 2), np.int64)]
    for first in range(0, len(xy), 512):  # In blocks, to bound the memory that a crowded region takes.
        block = slice(first, first + 512)
        near = (rank[block, None] < rank) & (abs(points[block, None] - points) < reach)
        pairs.append(np.argwhere(near) + np.array([first, 0]))
    return np.concatenate(pairs)
