"""From the inputs that a user names to the sources in them."""

from collections.abc import Iterator, Sequence
from os import PathLike, fspath

from molgraph.sources import storage
from molgraph.sources.errors import InputError
from molgraph.sources.source import Source


def list_sources(inputs: Sequence[str | PathLike[str]]) -> Iterator[Source]:
    """Every file in the inputs, in order, each once. An input that does not exist is an error at the call."""
    return _walk([entry for name in inputs for entry in _find(storage.absolute(fspath(name)))])


def _find(path: str) -> list[Source | str]:
    entry = storage.look_up(path)
    if found := [entry] if entry else storage.matches(path):
        return found
    raise InputError(f"no such file or folder: {path}")


def _walk(entries: list[Source | str]) -> Iterator[Source]:
    seen = set()
    for entry in entries:
        for source in [entry] if isinstance(entry, Source) else (f for _, files in storage.walk(entry) for f in files):
            if source.url not in seen:
                seen.add(source.url)
                yield source
