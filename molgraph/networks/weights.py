"""A model is a folder with two safetensors files, and perhaps a scout, a speller and a calibration."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from molgraph.errors import MolgraphError
from molgraph.networks.quantise import Arrays, Ranges

SHIPPED = Path(__file__).parent.parent / "weights"
LOCATOR, READER, SCOUT = "locator.safetensors", "reader.safetensors", "scout.safetensors"
SPELLER, CALIBRATION = "speller.safetensors", "calibration.json"
_PREFIXES = {LOCATOR: "locator.", READER: ""}

type Folder = str | PathLike[str] | None


class ModelError(MolgraphError):
    pass


def model_id(model: Folder = None) -> str:
    """A hash of all that sways a reading."""
    further = [file for name in (SCOUT, SPELLER, CALIBRATION) if (file := Path(model or SHIPPED, name)).is_file()]
    return hashlib.sha256(b"".join(file.read_bytes() for file in [*_files(model), *further])).hexdigest()[:16]


def read(model: Folder) -> dict[str, np.ndarray]:
    """The weights of the locator and the reader, in full precision."""
    return {name: array for file in _files(model) for name, array in _load(file, _PREFIXES[file.name]).items()}


def read_scout(model: Folder) -> dict[str, np.ndarray]:
    """Named as the backbone that it stands in for; empty if there is none."""
    file = Path(model or SHIPPED, SCOUT)
    return _load(file, "backbone.") if file.is_file() else {}


def read_speller(model: Folder) -> dict[str, np.ndarray]:
    return {name: array for name, array in _load(_own_or_shipped(model, SPELLER), "").items() if array.ndim}


def read_ranges(model: Folder) -> dict[str, Ranges]:
    """By file. Training measures them; weights from elsewhere may have none."""
    ranges = {}
    for file in (file for name in (*_PREFIXES, SCOUT) if (file := Path(model or SHIPPED, name)).is_file()):
        with _explained(file), safe_open(file, "numpy") as opened:
            ranges[file.name] = json.loads((opened.metadata() or {}).get("molgraph", "{}")).get("ranges", {})
    return ranges


def of_classifier(tensors: Arrays) -> Arrays:
    return {name: array for name, array in tensors.items() if name.startswith("classifier") and array.ndim}


def calibration_of(model: Folder) -> Path:
    return _own_or_shipped(model, CALIBRATION)


def _own_or_shipped(model: Folder, name: str) -> Path:
    return file if (file := Path(model or SHIPPED, name)).is_file() else SHIPPED / name


def _load(file: Path, prefix: str) -> dict[str, np.ndarray]:
    with _explained(file):
        return {prefix + name: array.astype(np.float32) for name, array in load_file(file).items()}


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except SafetensorError as error:
        raise ModelError(f"{file} does not hold weights: {error}") from error


def _files(model: Folder) -> list[Path]:
    files = [Path(model or SHIPPED, name) for name in _PREFIXES]
    for file in files:
        if not file.is_file():
            raise ModelError(f"{file.parent} is not a model folder: it has no {file.name}")
    return files
