"""From the inputs that a user names to the documents in them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import batched, chain, islice
from os import PathLike, fspath

from molgraph.sources import limits, manifests, storage
from molgraph.sources.archives import Allowance, is_archive, list_archive
from molgraph.sources.bundles import bundle
from molgraph.sources.errors import InputError
from molgraph.sources.source import Source
from molgraph.sources.storage import Entry

_BATCH = 256  # rows of a manifest that are looked up together
_PAGE_FOLDER = re.compile(r"/(images|pages|tiff?)$", re.IGNORECASE)


def list_sources(inputs: Sequence[str | PathLike[str]]) -> Iterator[Source]:
    """The documents in the inputs: lazily, in order, each once. An input that does not exist is an error at the call.

    Files that turn out not to be documents are listed too, and so are damaged archives: opening them says why.
    """
    return _distinct(chain.from_iterable([_input(fspath(name)) for name in inputs]))


def _distinct(sources: Iterable[Source]) -> Iterator[Source]:
    seen: set[str] = set()
    for source in sources:
        if source.url not in seen:
            seen.add(source.url)
            yield source


def _input(name: str) -> Iterator[Source]:
    if not name:
        raise InputError("an input's name is empty")
    path = storage.absolute(name)
    match storage.find(path):
        case []:
            raise InputError(f"no such file or folder: {storage.printable(path)}")
        case [Source() as file] if file.path == path and file.suffix in manifests.SUFFIXES:
            _check_manifest(file)
            return _manifest(file)
        case entries:
            return _documents(entries)


def _documents(entries: Iterable[Entry], allowance: Allowance | None = None) -> Iterator[Source]:
    for entry in entries:
        if isinstance(entry, str):
            for url, files in storage.walk(entry):
                yield from _documents(bundle(url, files))
        elif is_archive(entry):
            yield from _archive(entry, allowance or Allowance(limits.FREE_EXPANSION + limits.EXPANSION * entry.size))
        else:
            yield entry


def _archive(archive: Source, allowance: Allowance) -> Iterator[Source]:
    contents = list_archive(archive, allowance)
    folders = defaultdict(list)
    for file in contents.files:
        folders[_folder_of(file)].append(file)
    if contents.fault or not folders:
        yield replace(archive, error=contents.fault)
    for url, files in folders.items():
        cut_short = contents.fault and files[-1] is contents.files[-1]
        for source in _documents(bundle(url, files), allowance):
            yield replace(source, error=contents.fault) if cut_short and source.url == url else source


def _folder_of(member: Source) -> str:
    return _PAGE_FOLDER.sub("", member.url.rpartition("/")[0]).removesuffix("!")


def _check_manifest(manifest: Source) -> None:
    """One missing file among a million is a failed document. A manifest that names nothing real is a mistake."""
    paths = [path for path, _ in islice(_rows(manifest), _BATCH)]
    if not any(map(storage.find, paths)):
        detail = f"no such file or folder: {paths[0][:200]}" if paths else "it is empty"
        raise InputError(f"{manifest.path} is read as a list of inputs, but {detail}")


def _rows(manifest: Source) -> Iterator[manifests.Row]:
    folder = manifest.path.rpartition("/")[0] or "/"
    return ((storage.absolute(name, folder), metadata) for name, metadata in manifests.read_manifest(manifest))


def _manifest(manifest: Source) -> Iterator[Source]:
    with ThreadPoolExecutor(16) as pool:
        for batch in batched(_rows(manifest), _BATCH):
            needs_requests = storage.is_remote(batch[0][0]) and not _described(batch[0])
            for (_, metadata), entries in zip(batch, (pool.map if needs_requests else map)(_find, batch), strict=True):
                for source in _documents(entries):
                    yield source if source.metadata == metadata else replace(source, metadata=metadata)


def _find(row: manifests.Row) -> list[Entry]:
    path, _ = row
    return _described(row) or storage.find(path) or [storage.unreadable(path, "no such file or folder")]


def _described(row: manifests.Row) -> list[Entry]:
    """The object, if its row gives all that a request to S3 would."""
    path, metadata = row
    if storage.is_remote(path) and "etag" in metadata and metadata.get("size", "").isdecimal():
        return [Source(path, int(metadata["size"]), metadata["etag"].strip('"'), metadata, path)]
    return []
