"""Runs a convolutional network on one core, in integers."""

from functools import cached_property

import cv2
import numpy as np

from molgraph.networks import cells
from molgraph.networks.quantise import Arrays, Ranges, in_blocks, quantised
from molgraph.networks.sessions import Session, open_session
from molgraph.pixels import Ink

SPARSE = ("backbone", "scout")
"""The graphs that pass over paper. At the locator's scale there is too little of it."""
_BAND_PIXELS = 4_000_000
"""The backbone takes some 70 bytes a pixel, so a larger image is run in bands."""
_STEP, _OVERLAP = 32, 256
"""No network has a coarser stride, or sees further."""


class Convolutions:
    """Made ready on first use: most single drawings never need the full backbone."""

    def __init__(self, graph: str, weights: Arrays, ranges: Ranges) -> None:
        self._graph, self._weights, self._ranges = graph, weights, ranges

    @cached_property
    def numbers(self) -> Arrays:
        return quantised(self._weights, self._ranges)

    @cached_property
    def _session(self) -> Session:
        return open_session(self._graph, self.numbers)

    def __call__(self, ink: Ink) -> list[np.ndarray]:
        """Its maps, with their channels last."""
        axis = int(ink.shape[1] > ink.shape[0])
        length, band = ink.shape[axis], max(_OVERLAP, _BAND_PIXELS // min(ink.shape) // _STEP * _STEP)
        if length <= band + _OVERLAP:
            return self._run(ink)
        pieces = []
        for start in range(0, length, band):
            seen = np.arange(max(0, start - _OVERLAP), min(length, start + band + _OVERLAP))
            is_own = (start <= seen) & (seen < start + band)
            maps = self._run(ink.take(seen, axis))
            pieces.append([one.compress(is_own[:: len(seen) // one.shape[axis]], axis) for one in maps])
        return [np.concatenate(parts, axis) for parts in zip(*pieces, strict=True)]

    def _run(self, ink: Ink) -> list[np.ndarray]:
        tables: Arrays = {}
        if self._graph in SPARSE:
            tables, ink = cells.tables(ink), cv2.copyMakeBorder(ink, *[cells.RIM] * 4, cv2.BORDER_CONSTANT)
        return [maps[0] for maps in self._session.run(None, {"ink": in_blocks(ink)[None], **tables})]
