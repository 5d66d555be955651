"""The neural networks, behind an interface of plain arrays. Nothing here imports torch until a GPU needs it."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from molgraph.locate.maps import LocatorMaps
from molgraph.networks import weights
from molgraph.networks.weights import ModelError, model_id
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Supergraph
from molgraph.text import Spell

__all__ = [
    "ModelError",
    "Networks",
    "RemoteNetworks",
    "answer",
    "best_device",
    "load_networks",
    "load_speller",
    "model_id",
]

# Importing torch-geometric scripts some classes that we never use.
warnings.filterwarnings("ignore", "`torch.jit.script`", FutureWarning)


class Networks(Protocol):
    """No answer depends on what else is in its batch."""

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]: ...

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        """`quick` allows a cheaper and less sure look."""


@dataclass(frozen=True)
class RemoteNetworks:
    """Stands in for networks in another process, where `run` has `answer` called."""

    run: Callable[..., Any]

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        return self.run("locate", inks) if inks else []

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        return self.run("recognise", inks, quick) if inks else []


def answer(networks: Networks, step: str, *arguments: object) -> Any:
    return getattr(networks, step)(*arguments)


def load_networks(model: weights.Folder = None, device: str | None = None) -> Networks:
    """The networks in the folder `model`, or the shipped ones; by default on a GPU where there is one."""
    device = device or best_device()
    if device == "cpu" and all(weights.read_ranges(model).values()):  # Without them there are no integers.
        from molgraph.networks.cpu import CpuNetworks

        return CpuNetworks(model)
    from molgraph.networks.torch_engine import TorchNetworks

    return TorchNetworks(weights.read(model), device)


def load_speller(model: weights.Folder = None) -> Spell:
    """The model's own, or else the shipped one. It is so small that it always runs on the CPU that asks."""
    from molgraph.networks.cpu import CpuSpeller

    return CpuSpeller(model)


def best_device() -> str:
    if not any(Path(driver).exists() for driver in ("/dev/nvidiactl", "/dev/dxg")):  # Spares importing torch to ask.
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
