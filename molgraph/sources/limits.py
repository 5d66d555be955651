"""Bounds on what one input may cost, set above what real archives hold."""

from molgraph.sources.errors import DocumentError, PageError

PIXELS = 160_000_000  # A4 at 1,200 dpi is 139 million
RENDERED_PIXELS = 36_000_000  # A2 at 300 dpi; a larger sheet is rendered more coarsely, down to 72 dpi
PAGES = 50_000
FILE_BYTES = 2**30
INDEX_BYTES = 2**28  # a ZIP lists a million members in about 100 MB
ARCHIVE_DEPTH = 5
EXPANSION = 500  # times an archive's size, over all its levels...
FREE_EXPANSION = 2**28  # ...plus these bytes, since a few blank pages shrink to almost nothing


def check_pixels(width: int, height: int) -> None:
    if width * height > PIXELS:
        raise PageError(f"a picture of {width:,} x {height:,} is beyond the limit of {PIXELS:,} pixels a page")


def check_pages(count: int) -> None:
    if count > PAGES:
        raise DocumentError(f"beyond the limit of {PAGES:,} pages a document")


def check_bytes(size: int) -> None:
    if size > FILE_BYTES:
        raise DocumentError(f"beyond the limit of {FILE_BYTES:,} bytes a document")
