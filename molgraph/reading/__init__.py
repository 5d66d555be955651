"""The stages, joined up. `molgraph read`, the Python API and the cluster job all come through here."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL.Image import Image

from molgraph.chem.labels import Abbreviations
from molgraph.networks import load_networks
from molgraph.reading.reader import Reader
from molgraph.sources import load_image
from molgraph.structure import Structure

__all__ = ["Reader", "read", "read_many"]

File: TypeAlias = str | PathLike[str]
Picture: TypeAlias = File | bytes | Image | np.ndarray
_BATCH = 32
_networks = cache(load_networks)


def read(image: Picture, *, model: File | None = None, abbreviations: File | None = None) -> Structure:
    """Reads the one drawing in a picture: a path, a file's bytes, a PIL image or an array."""
    return next(read_many([image], model=model, abbreviations=abbreviations))


def read_many(
    images: Iterable[Picture], *, model: File | None = None, abbreviations: File | None = None
) -> Iterator[Structure]:
    """Like `read` for each picture in turn, but in batches."""
    reader, pictures = (
        Reader(_networks(str(Path(model).resolve()) if model else None), Abbreviations.load(abbreviations)),
        map(load_image, images),
    )
    while batch := list(islice(pictures, _BATCH)):
        yield from reader.read_images(batch)
