"""From what users name (files, folders, globs, archives, manifests, S3) to documents, and from those to pages."""

from molgraph.sources.document import Document, open_document
from molgraph.sources.errors import DocumentError, InputError, NotADocument, PageError
from molgraph.sources.images import load_image
from molgraph.sources.listing import list_sources
from molgraph.sources.page import Page, TextLayer, Word
from molgraph.sources.publication import Publication
from molgraph.sources.source import Source

__all__ = [
    "Document",
    "DocumentError",
    "InputError",
    "NotADocument",
    "Page",
    "PageError",
    "Publication",
    "Source",
    "TextLayer",
    "Word",
    "list_sources",
    "load_image",
    "open_document",
]
