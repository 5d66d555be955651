"""Reads pictures of one drawing each. Whatever is wrong with one costs no other."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import NamedTuple, Protocol

from molgraph.errors import MolgraphError
from molgraph.pixels import Pixels
from molgraph.reading.desk import Desk
from molgraph.reading.recipe import File, Recipe
from molgraph.reading.spread import spread
from molgraph.sources import NotADocument, Source, list_sources, load_image, open_document
from molgraph.structure import Structure

type Decoded = tuple[str, Pixels | Exception]
"""A picture's name, with its pixels or the reason why there are none."""


class Result(NamedTuple):
    name: str
    outcome: Structure | Exception


class Holder(Protocol):
    """Of pictures, which are decoded in the process that reads them."""

    @property
    def name(self) -> str: ...

    def decode(self) -> Iterator[Decoded]: ...


class Given(NamedTuple):
    """A picture as the Python API takes it."""

    name: str
    picture: File | bytes | Pixels

    def decode(self) -> Iterator[Decoded]:
        try:
            yield self.name, load_image(self.picture)
        except MolgraphError as error:
            yield self.name, error


class Listed(NamedTuple):
    """A file, with all its pages. One that is no picture is passed over, unless the user named it."""

    source: Source
    is_named: bool

    @property
    def name(self) -> str:
        return self.source.name

    def decode(self) -> Iterator[Decoded]:
        try:
            with open_document(self.source) as document:
                for page in range(1, document.page_count + 1):
                    name = self.name if page == 1 else f"{self.name}#{page}"
                    try:
                        yield name, document.page(page).pixels
                    except MolgraphError as error:
                        yield name, error
        except (MolgraphError, OSError) as error:
            if self.is_named or not isinstance(error, NotADocument):
                yield self.name, error


def list_files(inputs: Sequence[str]) -> Iterator[Listed]:
    """The inputs are checked at the call."""
    named = {Path(name).name for name in inputs}
    return (Listed(part, part.name in named) for source in list_sources(inputs) for part in source.parts or [source])


def read_pictures(holders: Iterable[Holder], recipe: Recipe) -> Iterator[Result]:
    """In order, with a result for each picture."""
    return spread(_read_all, holders, recipe, _lost)


def _lost(holder: Holder, cause: str) -> Result:
    return Result(holder.name, MolgraphError(f"the process that was to read it failed: {cause}"))


def _read_all(desk: Desk, holders: Sequence[Holder]) -> Iterator[Result]:
    for batch in batched((picture for holder in holders for picture in holder.decode()), len(holders)):
        yield from _read(desk, batch)


def _read(desk: Desk, batch: Sequence[Decoded]) -> list[Result]:
    try:
        structures = iter(desk.read_images([pixels for _, pixels in batch if not isinstance(pixels, Exception)]))
    except Exception as error:
        if len(batch) == 1:
            return [Result(batch[0][0], error)]
        return [result for picture in batch for result in _read(desk, [picture])]
    return [Result(name, pixels if isinstance(pixels, Exception) else next(structures)) for name, pixels in batch]
