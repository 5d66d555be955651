"""A source, opened."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Protocol, Self

from molgraph.pixels import Pixels
from molgraph.sources import limits
from molgraph.sources.bibliography import read_bibliography
from molgraph.sources.errors import DocumentError, NotADocument, PageError
from molgraph.sources.extents import read_bytes
from molgraph.sources.images import ImageFile
from molgraph.sources.page import Page, TextLayer
from molgraph.sources.publication import Publication, Witness, parse_number, parse_url, reconcile
from molgraph.sources.source import DOCUMENT_SUFFIXES, Source


class _File(Protocol):
    page_count: int

    def page(self, index: int) -> tuple[Pixels, TextLayer]: ...
    def witnesses(self) -> list[Witness]: ...


class Document:
    """One file, or the page files of one patent. It holds their bytes, and decodes a page when asked."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parts = [part for part in source.parts if part.suffix != "xml"] or [source]
        self._data: dict[Source, bytes] = {}
        self._open: dict[Source, _File] = {}
        self._pages: list[tuple[Source, int]] = []
        for part in self._parts:
            count = self._count_pages(part)
            limits.check_pages(len(self._pages) + count)
            self._pages += [(part, index) for index in range(count)]
        self.page_count = len(self._pages)

    @cached_property
    def sha256(self) -> str:
        """The hash of the file, or of the hashes of the page files."""
        digests = [hashlib.sha256(data).hexdigest() for data in self._data.values()]
        return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()

    @cached_property
    def publication(self) -> Publication:
        return reconcile(self._witnesses())

    def page(self, number: int) -> Page:
        if not 1 <= number <= self.page_count:
            raise PageError(f"there is no page {number} in a document of {self.page_count}")
        part, index = self._pages[number - 1]
        try:
            return Page(number, *self._file(part).page(index))
        except DocumentError as error:
            raise PageError(f"{part.name}: {error}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.clear()

    def _file(self, part: Source) -> _File:
        """Only one file stays open, since a picture of many pages holds on to its pixels."""
        if part not in self._open:
            if part not in self._data:
                self._data[part] = read_bytes(part)
            self._open = {part: _open_file(part, self._data[part])}
        return self._open[part]

    def _count_pages(self, part: Source) -> int:
        try:
            return self._file(part).page_count
        except DocumentError:
            if len(self._parts) == 1:
                raise
            return 1  # which fails by itself

    def _witnesses(self) -> Iterator[Witness]:
        source = self._source
        yield "manifest", parse_number(source.metadata.get("patent_number", ""))
        for xml in (part for part in source.parts if part.suffix == "xml"):
            with suppress(DocumentError):
                yield "xml", read_bibliography(read_bytes(xml))
        if len(self._parts) == 1:
            yield from self._file(self._parts[0]).witnesses()
        named = parse_url(source.url)
        yield "file_name", named if named.number else parse_url(self._parts[0].url)


def open_document(source: Source) -> Document:
    """Raises NotADocument or DocumentError for a fault of the file, and OSError for one of its store."""
    if source.error:
        raise DocumentError(source.error)
    if source.size > limits.FILE_BYTES and not source.parts and source.suffix not in DOCUMENT_SUFFIXES:
        raise NotADocument("not named as a PDF or a picture, and too large to be one")
    limits.check_bytes(source.size)
    return Document(source)


def _open_file(source: Source, data: bytes) -> _File:
    """The libraries tell what a file is. Its name only decides whether being neither is a failure."""
    if data:
        with suppress(NotADocument):
            return ImageFile(data)
        with suppress(NotADocument):
            from molgraph.sources.pdf import PdfFile  # a slow import, which listings and pictures do without

            return PdfFile(data)
    if source.suffix not in DOCUMENT_SUFFIXES:
        raise NotADocument("not a PDF or a picture")
    raise DocumentError("the file is damaged or truncated, or is no PDF or picture" if data else "the file is empty")
