"""The two neural networks, behind an interface of plain arrays. Nothing here imports torch until a GPU needs it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from molgraph.locate.maps import LocatorMaps
from molgraph.networks import weights
from molgraph.networks.runner import Runner
from molgraph.networks.weights import ModelError, model_id
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Supergraph

__all__ = ["ModelError", "Networks", "load_networks", "model_id"]


class Networks(Protocol):
    """No answer depends on what else is in its batch."""

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]: ...

    def recognise(self, inks: Sequence[Ink]) -> list[Supergraph]: ...


def load_networks(model: weights.Folder = None, device: str | None = None, threads: int | None = None) -> Networks:
    """The networks in the folder `model`, or the shipped ones; by default on a GPU where there is one."""
    if (device or _best_device()) == "cpu":
        from molgraph.networks.onnx_engine import OnnxEngine

        return Runner(OnnxEngine(weights.read(model)), threads or os.cpu_count() or 1)
    from molgraph.networks.torch_engine import TorchEngine

    return Runner(TorchEngine(weights.read(model), device or "cuda"), threads=1)


def _best_device() -> str:
    if not any(Path(driver).exists() for driver in ("/dev/nvidiactl", "/dev/dxg")):  # Spares importing torch to ask.
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
