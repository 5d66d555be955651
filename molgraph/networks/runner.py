"""Takes images through the networks in batches of equal size, on whichever engine runs the layers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.maps import STRIDE, LocatorMaps
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats, Indices, Supergraph, candidate_edges, find_keypoints

_LOCATOR_MARGIN = 16
_LOCATOR_STEP = 32


class Engine(Protocol):
    size_step: int
    """Sides are padded to a multiple of this."""
    batch_pixels: int

    def locate(self, batch: NDArray[np.uint8]) -> Floats: ...

    def look(self, batch: NDArray[np.uint8]) -> tuple[Any, Floats]:
        """Features, in whatever form `classify` wants them, and heatmaps."""

    def classify(self, features: Any, xy: Sequence[Floats], pairs: Sequence[Indices]) -> Sequence[Sequence[Floats]]:
        """For each image, the probabilities of node class, script and edge class."""


class Runner:
    def __init__(self, engine: Engine, threads: int) -> None:
        self.engine, self.threads = engine, threads

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        padded = [np.pad(ink, _LOCATOR_MARGIN) for ink in inks]
        found = self._map(lambda _, batch: self.engine.locate(batch), padded, max(_LOCATOR_STEP, self.engine.size_step))
        rim = _LOCATOR_MARGIN // STRIDE
        sizes = [[-(-side // STRIDE) for side in ink.shape] for ink in inks]
        return [LocatorMaps(*maps[:, rim : rim + h, rim : rim + w]) for maps, (h, w) in zip(found, sizes, strict=True)]

    def recognise(self, inks: Sequence[Ink]) -> list[Supergraph]:
        return self._map(self._recognise, inks, self.engine.size_step)

    def _recognise(self, inks: Sequence[Ink], batch: NDArray[np.uint8]) -> list[Supergraph]:
        features, heatmaps = self.engine.look(batch)
        xy, heat = zip(*map(find_keypoints, heatmaps, inks), strict=True)
        pairs = list(map(candidate_edges, xy, inks))
        return [
            Supergraph(xy[k], heat[k], nodes, scripts.argmax(1), pairs[k], edges)
            for k, (nodes, scripts, edges) in enumerate(self.engine.classify(features, xy, pairs))
        ]

    def _map(self, run: Callable[[Sequence[Ink], NDArray[np.uint8]], Any], inks: Sequence[Ink], step: int) -> list[Any]:
        """Calls `run` on each batch, and gives its results in the order of `inks`."""

        def run_batch(indices: list[int]) -> list[tuple[int, Any]]:
            own = [inks[index] for index in indices]
            batch = np.stack([np.pad(ink, [(0, -side % step) for side in ink.shape]) for ink in own])
            return list(zip(indices, run(own, batch), strict=True))

        with ThreadPoolExecutor(self.threads) as pool:
            results = dict(pair for batch in pool.map(run_batch, self._batches(inks, step)) for pair in batch)
        return [results[index] for index in range(len(inks))]

    def _batches(self, inks: Sequence[Ink], step: int) -> Iterator[list[int]]:
        """Groups images by their own size, rounded up. Padding sways a result, so it never depends on a neighbour."""
        by_shape = defaultdict(list)
        for index, ink in enumerate(inks):
            by_shape[tuple(side + -side % step for side in ink.shape)].append(index)
        for (height, width), alike in by_shape.items():
            count = max(1, self.engine.batch_pixels // (height * width))
            yield from (alike[first : first + count] for first in range(0, len(alike), count))
