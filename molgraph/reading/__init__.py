"""The stages, joined up. `molgraph read`, the Python API and the cluster job all come through here."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
from cachetools.func import ttl_cache
from PIL.Image import Image

from molgraph.reading.desk import Desk
from molgraph.reading.pictures import Given, read_pictures
from molgraph.reading.reader import Reader
from molgraph.reading.recipe import File, Options, Recipe
from molgraph.sources import load_image
from molgraph.structure import Structure
from molgraph.tracking import resolve_model

__all__ = ["Desk", "Options", "Reader", "Recipe", "read", "read_many"]

type Picture = File | bytes | Image | np.ndarray


def read(image: Picture, **options: Unpack[Options]) -> Structure:
    """Reads the one drawing in a picture: a path, a file's bytes, a PIL image or an array.

    The options are those of the command: `model`, `abbreviations`, `ocr`, `voters` and `shadow`.
    """
    return next(read_many([image], **options))


def read_many(images: Iterable[Picture], **options: Unpack[Options]) -> Iterator[Structure]:
    """Like `read` for each picture in turn, but in batches, and on all cores if there are many."""
    options["model"], options["shadow"] = _resolved(options.get("model")), _resolved(options.get("shadow"))
    # An image or an array is copied at once, since its owner may go on to change it.
    given = (Given("", image if isinstance(image, str | PathLike | bytes) else load_image(image)) for image in images)
    for _, outcome in read_pictures(given, Recipe.of(**options)):
        if isinstance(outcome, Exception):
            raise outcome
        yield outcome


@ttl_cache(ttl=300)
def _resolved(model: File | None) -> Path | None:
    """Asking MLflow where an alias points takes seconds, which a loop must not pay for every picture."""
    return resolve_model(model) if model else None
