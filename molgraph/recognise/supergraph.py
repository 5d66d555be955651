"""Keypoints, and the supergraph of every edge that they might have."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.errors import MolgraphError
from molgraph.pixels import Ink
from molgraph.recognise.classes import UNIT

type Floats = NDArray[np.float32]
type Indices = NDArray[np.int64]

_SHOULDER_HEAT, _SHOULDER = 0.35, (4.2, 9)
"""A lone peak is never so hot so many pixels from its top."""
MAX_KEYPOINTS = 10_000
HEAT_STRIDE = 2
LEAST_HEAT, FULL_HEAT = 0.25, 0.55
"""A peak between these is a keypoint in doubt."""
RIM = 6
"""Cells at the heatmap's edge, which training leaves unsupervised."""
AROUND = np.array([(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)])
MIDDLE = len(AROUND) // 2
LONGEST_EDGE = 9 * UNIT
PROBES = np.linspace(0.2, 0.8, 9, dtype=np.float32)[:, None]
PEAK_WINDOW, PEAK_INK = 11, 40
"""A peak is on ink if a square of this side around it holds more than so much."""
PROBE_WINDOW, PROBE_INK = 7, 48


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
    height, width = (-(-side // HEAT_STRIDE) for side in ink.shape)
    cells = _cells((heatmap > LEAST_HEAT)[:height, :width][RIM:-RIM, RIM:-RIM]) + RIM
    around = cells[:, None] + AROUND
    heats = heatmap[around[..., 1], around[..., 0]]
    is_peak = heats.argmax(1) == MIDDLE  # Of equal neighbours, the first.
    is_peak[is_peak] = _darkest(ink, cells[is_peak] * HEAT_STRIDE) > PEAK_INK
    cells, weights = cells[is_peak], heats[is_peak] ** 3
    check_keypoints(len(cells))
    centres = cells + weights @ AROUND / weights.sum(1, keepdims=True)
    return ((centres + 0.5) * HEAT_STRIDE).astype(np.float32), heatmap[cells[:, 1], cells[:, 0]]


def merged(heatmap: Floats, xy: Floats) -> Indices:
    """The keypoints with heat beside them that is no peak, as where the S and the i of Si have run together."""
    hot = (_cells(heatmap > _SHOULDER_HEAT) @ np.array([1, 1j]) + (0.5 + 0.5j)) * HEAT_STRIDE
    found = [np.empty(0, np.int64)]
    for first in range(0, len(hot) if len(xy) else 0, 512):
        distances = abs(hot[first : first + 512, None] - xy @ np.array([1, 1j]))
        nearest = distances.min(1)
        found.append(distances.argmin(1)[(nearest > _SHOULDER[0]) & (nearest < _SHOULDER[1])])
    return np.concatenate(found)


def candidate_edges(xy: Floats, ink: Ink) -> Indices:
    """Pairs of keypoints that are close or joined by ink, each from left to right. The weights depend on this rule."""
    pairs = _pairs_within(xy, LONGEST_EDGE)
    start, end = (xy @ np.array([1, 1j], np.complex64))[pairs.T]
    probes = start + PROBES * (end - start)
    near_ink = cv2.dilate(ink, np.ones((PROBE_WINDOW,) * 2, np.uint8))
    inked = near_ink.take(probes.imag.astype(np.intp) * ink.shape[1] + probes.real.astype(np.intp)) > PROBE_INK
    return pairs[is_candidate(abs(end - start), inked.sum(0))]


def check_keypoints(count: int) -> None:
    if count > MAX_KEYPOINTS:
        raise TooManyKeypoints(f"a region has {count:,} keypoints; the limit is {MAX_KEYPOINTS:,}")


def is_candidate(length: Any, inked: Any) -> Any:
    """From a pair's length and how many of its probes met ink, as arrays or tensors."""
    return (length / UNIT < 1.35) | ((length / UNIT < 2.6) & (inked >= 7)) | (inked == len(PROBES))


def ranks(xy: Any) -> Any:
    """The order from left to right. It is tilted, so that a vertical bond has a steady direction."""
    return xy[:, 0] + 0.26 * xy[:, 1]


def _darkest(ink: Ink, pixels: Indices) -> Ink:
    """The strongest ink in the window around each pixel, which lies within the rim."""
    steps = np.arange(PEAK_WINDOW) - PEAK_WINDOW // 2
    window = (steps[:, None] * ink.shape[1] + steps).ravel()
    return ink.take((pixels @ (1, ink.shape[1]))[:, None] + window).max(1)


def _cells(mask: NDArray[np.bool_]) -> Indices:
    """The x and y of each, row by row."""
    return np.column_stack(np.divmod(np.flatnonzero(mask), max(1, mask.shape[1]))[::-1])


def _pairs_within(xy: Floats, reach: float) -> Indices:
    rank, points = ranks(xy), xy[:, 0] + 1j * xy[:, 1]
    pairs = [np.empty((0, 2), np.int64)]
    for first in range(0, len(xy), 512):  # In blocks, to bound the memory that a crowded region takes.
        block = slice(first, first + 512)
        near = (rank[block, None] < rank) & (abs(points[block, None] - points) < reach)
        pairs.append(np.argwhere(near) + np.array([first, 0]))
    return np.concatenate(pairs)
