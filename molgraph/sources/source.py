"""The address of a document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

IMAGE_SUFFIXES = frozenset({"tif", "tiff", "png", "jpg", "jpeg", "jp2", "gif", "bmp", "webp", "pbm", "pgm", "ppm"})
DOCUMENT_SUFFIXES = IMAGE_SUFFIXES | {"pdf"}


class Extent(NamedTuple):
    """Where some bytes lie among those around them, and how they are packed."""

    packing: Literal["plain", "gzip", "zip", "zip-deflate"]
    offset: int
    length: int
    crc: int | None = None


@dataclass(frozen=True, slots=True)
class Source:
    """All that a worker on another node needs to open one document. (url, size, stamp) changes when it does."""

    url: str
    """Absolute and free of secrets. `!/` leads into an archive."""
    size: int
    stamp: str
    """The ETag or modification time of the stored file."""
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The other columns of a manifest."""
    path: str = ""
    """The stored file: a local path or an S3 URL."""
    route: tuple[Extent, ...] = ()
    """The way from the stored file through its archives, so that a member opens without their indexes."""
    parts: tuple[Source, ...] = ()
    """The page files and the XML of a patent that is a folder."""
    error: str | None = None
    """What the listing already found wrong. Opening the source raises it."""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def suffix(self) -> str:
        """What the name claims the file to be. macOS's `._` companions only borrow their names."""
        name = self.name
        return name.rpartition(".")[2].lower() if "." in name and not name.startswith("._") else ""
