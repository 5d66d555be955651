"""Stored files, on disk or in S3. A path is absolute and local, or an `s3://` URL."""

# Paths are strings here: they may be URLs, and a listing makes a million of them.
# ruff: noqa: PTH100, PTH111, PTH116, PTH118, PTH123, PTH207, PTH208

import errno
import glob
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from molgraph.sources.errors import DocumentError, InputError
from molgraph.sources.source import Source

Entry = Source | str
"""A file, or a folder's path."""
Folder = tuple[str, list[Source]]
"""A folder's URL, and the files directly in it."""


def absolute(name: str, base: str = "") -> str:
    """The path that a user's name stands for, taking a relative one from the folder `base`."""
    if "\0" in name:
        raise InputError(f"not a valid path: {name[:200]!r}")
    name = name.removeprefix("file://")
    if url := re.match(r"([a-zA-Z][\w+.-]+)://", name):
        # Neither message repeats the URL, which may hold a secret.
        if url[1] != "s3":
            raise InputError(f"{url[0]} inputs are not supported: use a local path or an s3:// URL")
        if re.match(r"s3://[^/]*[:@]|.*\?.*(Signature|Credential|Key|Token)\w*=", name, re.IGNORECASE):
            raise InputError("an s3:// URL must not hold credentials: use the AWS_ variables or a profile")
        return name.rstrip("/")
    if is_remote(base):
        return f"{base}/{name.removeprefix('./')}".rstrip("/")
    return os.path.abspath(os.path.join(base, os.path.expanduser(name)))


def is_remote(path: str) -> bool:
    return path.startswith("s3://")


def url_of(path: str) -> str:
    return path if is_remote(path) else f"file://{printable(path)}"


def printable(name: str) -> str:
    """Bytes of a name that are not UTF-8 are escaped, since Parquet cannot hold them."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def look_up(path: str) -> Entry | None:
    """The file at a path, or the path itself for a folder, or None if there is nothing."""
    try:
        if is_remote(path):
            with _s3() as s3:
                return _s3_entry(s3.info(path))
        status = os.stat(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) or error.errno == errno.ENAMETOOLONG:
            return None
        raise
    if stat.S_ISDIR(status.st_mode):
        return path
    return Source(url_of(path), status.st_size, str(status.st_mtime_ns), path=path)


def find(path: str) -> list[Entry]:
    """What is at a path. Only a path that does not exist is taken for a glob."""
    entry = look_up(path)
    return [entry] if entry else _matches(path)


def _matches(pattern: str) -> list[Entry]:
    if not glob.has_magic(pattern):
        return []
    if not is_remote(pattern):
        # Leading folders that exist are meant as they are, brackets and all.
        root = next(folder for folder in Path(pattern).parents if folder.is_dir())
        names = glob.glob(str(Path(pattern).relative_to(root)), root_dir=root, recursive=True)
        return [_entry(str(root / name)) for name in sorted(names)]
    with _s3() as s3:
        return [_s3_entry(info) for _, info in sorted(s3.glob(pattern, detail=True).items())]


def walk(folder: str, ancestors: frozenset[str] = frozenset()) -> Iterator[Folder]:
    """A folder and all those under it, in order of name. Links are followed, but not in circles."""
    if is_remote(folder):
        entries = list(_objects(folder))
    elif (real := os.path.realpath(folder)) in ancestors:
        return
    else:
        entries, ancestors = _entries(folder), ancestors | {real}
    yield url_of(folder), [entry for entry in entries if isinstance(entry, Source)]
    for entry in entries:
        if isinstance(entry, str):
            yield from walk(entry, ancestors)


def read(path: str, start: int, length: int) -> bytes:
    """A range of a file's bytes, which is short only at the file's end."""
    if length <= 0:
        return b""
    try:
        if is_remote(path):
            with _s3() as s3:
                return s3.cat_file(path, start=start, end=start + length)
        with open(path, "rb") as file:
            file.seek(start)
            return file.read(length)
    except FileNotFoundError:
        if is_remote(path) or Path(path).parent.is_dir():
            raise DocumentError("the file no longer exists") from None
        raise  # its folder is missing too: this node may lack a mount
    except PermissionError:
        if is_remote(path):  # credentials expire
            raise
        raise DocumentError("permission to read the file is denied") from None


def unreadable(path: str, cause: str) -> Source:
    return Source(url_of(path), 0, "", path=path, error=cause)


def _entries(folder: str) -> list[Entry]:
    try:
        names = sorted(os.listdir(folder))
    except PermissionError:
        return [unreadable(folder, "permission to list the folder is denied")]
    return [_entry(f"{folder.rstrip('/')}/{name}") for name in names]


def _entry(path: str) -> Entry:
    try:
        return look_up(path) or unreadable(path, "the file is a link to nothing")
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.ELOOP):
            raise
        return unreadable(path, f"the file cannot be reached: {error.strerror}")


def _objects(folder: str) -> Iterator[Entry]:
    """A page of the listing at a time, since s3fs's `ls` would hold a dictionary for each of a million keys."""
    bucket, _, prefix = f"{folder}/".removeprefix("s3://").partition("/")
    query = {"Bucket": bucket, "Prefix": prefix, "Delimiter": "/"}
    while True:
        with _s3() as s3:
            page = s3.call_s3("list_objects_v2", **query)
        for item in page.get("Contents", []):
            if item["Key"] != prefix:  # consoles mark a folder with an empty object of its own name
                yield _object(f"{bucket}/{item['Key']}", item["Size"], item["ETag"])
        yield from (f"s3://{bucket}/{item['Prefix'][:-1]}" for item in page.get("CommonPrefixes", []))
        if not page.get("IsTruncated"):
            return
        query["ContinuationToken"] = page["NextContinuationToken"]


def _s3_entry(info: dict[str, Any]) -> Entry:
    if info["type"] == "directory":
        return f"s3://{info['name'].rstrip('/')}"
    return _object(info["name"], info["size"], info["ETag"])


def _object(key: str, size: int, etag: str) -> Source:
    url = f"s3://{key}"
    return Source(url, size, etag.strip('"'), path=url)


@contextmanager
def _s3() -> Iterator[Any]:
    """The store, whose every failure is an OSError that holds no secret."""
    import s3fs

    try:
        yield s3fs.S3FileSystem(use_listings_cache=False)
    except FileNotFoundError:
        raise
    except Exception as error:
        kind = PermissionError if isinstance(error, PermissionError) else OSError
        raise kind("S3: " + re.sub(r"(?<=://)\S*@", "", str(error) or type(error).__name__)) from None
