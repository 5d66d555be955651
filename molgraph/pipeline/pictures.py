"""Reads files of one drawing each, in this process."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from molgraph.chem.labels import Abbreviations
from molgraph.errors import MolgraphError
from molgraph.networks import load_networks
from molgraph.pixels import Pixels
from molgraph.reading import Reader
from molgraph.sources import NotADocument, Source, list_sources, open_document
from molgraph.structure import Structure

BATCH = 32


class Result(NamedTuple):
    name: str
    structure: Structure | None = None
    error: str | None = None


def read_pictures(inputs: Sequence[str], model: Path | None, abbreviations: Path | None) -> Iterator[Result]:
    """In order, with a result for each picture, whatever is wrong with it. The request is checked at the call."""
    sources = (part for source in list_sources(inputs) for part in source.parts or [source])
    named = {Path(name).name for name in inputs}
    pictures = (picture for source in sources for picture in _decode(source, source.name in named))
    table = Abbreviations.load(abbreviations)
    reader = Reader(load_networks(model), table)
    batches = iter(lambda: list(islice(pictures, BATCH)), [])
    return (result for batch in batches for result in _read(reader, batch))


def _decode(source: Source, is_named: bool) -> Iterator[tuple[str, Pixels | str]]:
    """Each page's name, with its pixels or an error. A folder's other files are passed over."""
    try:
        with open_document(source) as document:
            for page in range(1, document.page_count + 1):
                name = source.name if page == 1 else f"{source.name}#{page}"
                try:
                    yield name, document.page(page).pixels
                except MolgraphError as error:
                    yield name, str(error)
    except (MolgraphError, OSError) as error:
        if is_named or not isinstance(error, NotADocument):
            yield source.name, str(error)


def _read(reader: Reader, batch: list[tuple[str, Pixels | str]]) -> list[Result]:
    try:
        structures = iter(reader.read_images([pixels for _, pixels in batch if not isinstance(pixels, str)]))
    except Exception as error:
        if len(batch) == 1:
            return [Result(batch[0][0], error=str(error) or type(error).__name__)]
        return [result for picture in batch for result in _read(reader, [picture])]
    return [Result(name, error=p) if isinstance(p, str) else Result(name, next(structures)) for name, p in batch]
