"""Folders that are one patent: page images or a PDF, with the office's XML."""

import hashlib
import re
from collections.abc import Sequence

from molgraph.sources.bibliography import read_bibliography
from molgraph.sources.errors import DocumentError
from molgraph.sources.extents import read_bytes
from molgraph.sources.publication import parse_name
from molgraph.sources.source import DOCUMENT_SUFFIXES, IMAGE_SUFFIXES, Source

_COMPANIONS = ("xml", "mol", "cdx", "nb")
_MOST_XML_FILES = 8  # a bibliography, a table of contents, a search report, sequence listings


def bundle(url: str, files: Sequence[Source]) -> Sequence[Source]:
    """A folder's documents: one for the patent that the folder is, if it is one, and one for each other file."""
    xmls = [file for file in files if file.suffix == "xml"]
    named = parse_name(url.rpartition("/")[2]).number is not None
    if not (named or xmls) or len(xmls) > _MOST_XML_FILES:
        return files
    pages, figures = _pages([file for file in files if file.suffix in DOCUMENT_SUFFIXES], xmls, named)
    if not pages:
        return files
    parts = (*sorted(pages, key=_page_order), *xmls)
    stamp = hashlib.sha256(repr([(part.name, part.size, part.stamp) for part in parts]).encode()).hexdigest()[:32]
    taken = {file.url for file in (*pages, *figures)}
    others = [file for file in files if file.url not in taken and file.suffix not in _COMPANIONS]
    return [Source(url, sum(part.size for part in parts), stamp, parts=parts), *others]


def _pages(files: list[Source], xmls: list[Source], named: bool) -> tuple[list[Source], list[Source]]:
    """The files that hold the patent's pages, and those that only repeat figures from them."""
    images = [file for file in files if file.suffix in IMAGE_SUFFIXES]
    pdfs = [file for file in files if file.suffix == "pdf"]
    if not files or len(pdfs) > 1 or len({parse_name(file.name).stem for file in files} - {None}) > 1:
        return [], []
    if not pdfs and (named or all(re.fullmatch(r"\d+\.\w+", image.name) for image in images)):
        return images, []
    # Any folder can have a stray XML file in it.
    xml = next(filter(None, map(_patent_xml, xmls)), None)
    if xml is None:
        return [], []
    if not pdfs:
        return images, []
    return pdfs, [image for image in images if f'"{image.name}"'.encode() in xml]


def _patent_xml(file: Source) -> bytes | None:
    try:
        xml = read_bytes(file)
    except DocumentError:
        return None
    return xml if read_bibliography(xml).number else None


def _page_order(file: Source) -> list[str]:
    """By name, with page 10 after page 9."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", file.name.lower())]
