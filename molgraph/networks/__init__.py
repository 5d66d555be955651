"""The two neural networks, behind an interface of plain arrays. Only `load_networks` imports torch."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Protocol

from molgraph.errors import MolgraphError
from molgraph.locate.maps import LocatorMaps
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Supergraph

_SHIPPED = Path(__file__).parent.parent / "weights"


class ModelError(MolgraphError):
    pass


class Networks(Protocol):
    """No answer depends on what else is in its batch."""

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]: ...

    def recognise(self, inks: Sequence[Ink]) -> list[Supergraph]: ...


def load_networks(
    model: str | PathLike[str] | None = None, device: str | None = None, threads: int | None = None
) -> Networks:
    """The networks in the folder `model`, or the shipped ones; by default on a GPU where there is one."""
    locator, reader = _weight_files(model)
    from molgraph.networks.inference import TorchNetworks

    return TorchNetworks(locator, reader, device, threads)


def model_id(model: str | PathLike[str] | None = None) -> str:
    """A hash of the weights."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in _weight_files(model))).hexdigest()[:16]


def _weight_files(model: str | PathLike[str] | None) -> tuple[Path, Path]:
    folder = Path(model or _SHIPPED)
    files = folder / "locator.safetensors", folder / "reader.safetensors"
    for file in files:
        if not file.is_file():
            raise ModelError(f"{folder} is not a model folder: it has no {file.name}")
    return files
