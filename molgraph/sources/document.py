"""A source, opened."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from molgraph.pixels import Pixels
from molgraph.sources import limits, storage
from molgraph.sources.errors import DocumentError, NotADocument, PageError
from molgraph.sources.images import ImageFile
from molgraph.sources.publication import Publication, parse_name, reconcile
from molgraph.sources.source import DOCUMENT_SUFFIXES, Source

if TYPE_CHECKING:
    from molgraph.sources.pdf import PdfFile


@dataclass(frozen=True)
class Page:
    number: int
    pixels: Pixels


class Document:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._data = storage.read(source.path, 0, source.size)
        self._file = _open(source, self._data)
        self.page_count = self._file.page_count
        limits.check_pages(self.page_count)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self._data).hexdigest()

    @cached_property
    def publication(self) -> Publication:
        file = self._file
        said = [] if isinstance(file, ImageFile) else [("front_page", file.front_page()), ("metadata", file.metadata())]
        return reconcile([*said, ("file_name", parse_name(self._source.name))])

    def page(self, number: int) -> Page:
        if not 1 <= number <= self.page_count:
            raise PageError(f"there is no page {number} in a document of {self.page_count}")
        return Page(number, self._file.pixels(number - 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def open_document(source: Source) -> Document:
    if source.error:
        raise DocumentError(source.error)
    return Document(source)


def _open(source: Source, data: bytes) -> "ImageFile | PdfFile":
    from molgraph.sources.pdf import PdfFile

    for kind in (ImageFile, PdfFile) if data else ():
        try:
            return kind(data)
        except NotADocument:
            continue
    if source.suffix not in DOCUMENT_SUFFIXES:
        raise NotADocument("not a PDF or a picture")
    raise DocumentError("the file is damaged or truncated, or is no PDF or picture" if data else "the file is empty")
