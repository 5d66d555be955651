"""What an archive holds. A member's name goes into its URL and nowhere else."""

import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from molgraph.sources import limits, storage
from molgraph.sources.errors import DocumentError
from molgraph.sources.extents import RangeFile, reader
from molgraph.sources.source import Extent, Source

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.gz|(?P<unsupported>7z|rar|tar\.(bz2|xz|zst)))$", re.IGNORECASE)
_LEAST_COST = 4096  # bytes that even an empty member counts for, so that their number is bounded too


class _Member(NamedTuple):
    name: str
    size: int
    extent: Extent
    error: str | None = None


@dataclass
class Allowance:
    """The bytes that a stored archive may still expand to, shared by the archives inside it."""

    left: int

    def spend(self, size: int) -> None:
        self.left -= max(size, _LEAST_COST)
        if self.left < 0:
            raise DocumentError(f"the archive expands beyond the limit of {limits.EXPANSION} times its size")


@dataclass
class Contents:
    """An archive's files, up to the fault that ended the listing, if one did."""

    files: list[Source] = field(default_factory=list)
    fault: str | None = None


def is_archive(source: Source) -> bool:
    return bool(source.suffix and _ARCHIVE.search(source.name)) and not source.error and not source.parts


def list_archive(archive: Source, allowance: Allowance) -> Contents:
    contents, names = Contents(), Counter[str]()
    try:
        route, members = _index(archive)
        for member in members:
            allowance.spend(member.size)
            name = storage.printable(member.name).replace("\\", "/").removeprefix("./").strip("/")
            names[name] += 1
            url = f"{archive.url}!{names[name] if names[name] > 1 else ''}/{name}"
            inner = (*route, member.extent)
            contents.files.append(Source(url, member.size, archive.stamp, {}, archive.path, inner, error=member.error))
    except DocumentError as error:
        contents.fault = str(error)
    except (tarfile.TarError, zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        if isinstance(error.__context__, OSError):  # zipfile blames the file for a failure of the store
            raise error.__context__ from None
        contents.fault = f"the archive is damaged or truncated: {error}"
    return contents


def _index(archive: Source) -> tuple[tuple[Extent, ...], Iterator[_Member]]:
    """The route to an archive's own bytes, and its members."""
    if not archive.size:
        raise DocumentError("the archive is empty")
    if len(archive.route) // 2 >= limits.ARCHIVE_DEPTH:  # each level adds the archive and its member
        raise DocumentError(f"beyond the limit of {limits.ARCHIVE_DEPTH} archives inside one another")
    if (match := _ARCHIVE.search(archive.name)) and match["unsupported"]:
        raise DocumentError(f"{match[0]} archives are not supported: use zip, tar or tar.gz")
    # Browsers unzip a download and leave its name, so the name does not say whether a tar is compressed.
    gzipped = reader(archive.path, archive.stamp, archive.route)(0, 2) == b"\x1f\x8b"
    route = (*archive.route, Extent("gzip" if gzipped else "plain", 0, archive.size))
    file = RangeFile(reader(archive.path, archive.stamp, route), archive.size)
    return route, _zip_members(file) if archive.suffix == "zip" else _tar_members(file)


def _zip_members(file: RangeFile) -> Iterator[_Member]:
    for info in sorted(zipfile.ZipFile(file).infolist(), key=lambda info: info.header_offset):
        if b"PK\1\2" in info.comment:  # zipfile believes a damaged length, and takes further members for a comment
            raise zipfile.BadZipFile("its index is corrupt")
        if info.filename.endswith(("/", "\\")):
            continue
        error = None
        if info.flag_bits & 1:
            error = "the file is encrypted in its archive"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            error = f"ZIP method {info.compress_type} is not supported: use deflate"
        elif info.header_offset < 0:
            error = "the archive is damaged: the file's start is missing"
        deflated = info.compress_type == zipfile.ZIP_DEFLATED
        extent = Extent("zip-deflate" if deflated else "zip", info.header_offset, info.compress_size, info.CRC)
        yield _Member(info.filename, info.file_size, extent, error)


def _tar_members(file: RangeFile) -> Iterator[_Member]:
    tar = tarfile.TarFile(fileobj=file, encoding="utf-8")
    while info := tar.next():
        file.seek(info.offset_data)  # or a run of empty members would count as one index
        tar.members.clear()  # type: ignore[attr-defined]  # it would keep them all
        if info.size < 0:
            raise tarfile.ReadError("a member has a negative size")
        if info.isfile():
            error = "sparse tar members are not supported" if info.issparse() else None
            yield _Member(info.name, info.size, Extent("plain", info.offset_data, info.size), error)
    # tarfile takes a bad or missing header for the end. Reading on also makes zlib test a tar.gz's checksum.
    file.seek(tar.offset)
    end = file.read(2**20)
    if len(end) < tarfile.BLOCKSIZE or end.strip(b"\0"):
        raise tarfile.ReadError(f"no valid header at byte {tar.offset:,}")
