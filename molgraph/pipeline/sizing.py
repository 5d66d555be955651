"""How many actors a cluster has room for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from molgraph.reading.spread import BYTES_PER_WORKER

WORKERS_PER_MODEL = 4
"""So many keep one process busy with copying and launching kernels, while the GPU itself is far from full."""
MODELS_PER_GPU = 4
WORKERS_PER_GPU = MODELS_PER_GPU * WORKERS_PER_MODEL


class Room(NamedTuple):
    workers: int
    gpus: int

    @classmethod
    def of(cls, nodes: Sequence[Mapping[str, float]]) -> Self:
        """From each node's resources."""
        workers = (min(node.get("CPU", 0), max(1, node.get("memory", 0) // BYTES_PER_WORKER)) for node in nodes)
        return cls(sum(map(int, workers)), sum(int(node.get("GPU", 0)) for node in nodes))

    def stretched(self) -> Room:
        """Actors that wait for room are what makes an autoscaler add nodes."""
        return Room(*(count + 1 + count // 4 for count in self))

    @property
    def gpu_share(self) -> float:
        """For a new model: all, half or a quarter. Ray fills one GPU after another, so less would leave some idle."""
        models = 1
        while models < MODELS_PER_GPU and models * self.gpus * WORKERS_PER_MODEL < max(self.workers, 1):
            models *= 2
        return 1 / models
