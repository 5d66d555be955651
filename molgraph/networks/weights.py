"""A model is a folder with two safetensors files."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from molgraph.errors import MolgraphError

SHIPPED = Path(__file__).parent.parent / "weights"
_PREFIXES = {"locator.safetensors": "locator.", "reader.safetensors": ""}

Folder: TypeAlias = str | PathLike[str] | None


class ModelError(MolgraphError):
    pass


def model_id(model: Folder = None) -> str:
    """A hash of the weights."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in _files(model))).hexdigest()[:16]


def read(model: Folder) -> dict[str, np.ndarray]:
    """All the weights, in full precision."""
    weights = {}
    for file in _files(model):
        try:
            tensors = load_file(file)
        except SafetensorError as error:
            raise ModelError(f"{file} does not hold weights: {error}") from error
        weights.update({_PREFIXES[file.name] + name: array.astype(np.float32) for name, array in tensors.items()})
    return weights


def _files(model: Folder) -> list[Path]:
    files = [Path(model or SHIPPED, name) for name in _PREFIXES]
    for file in files:
        if not file.is_file():
            raise ModelError(f"{file.parent} is not a model folder: it has no {file.name}")
    return files
