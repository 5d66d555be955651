"""A lake's files, on disk or on S3, by their paths within the lake."""

import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from molgraph.errors import MolgraphError
from molgraph.lake.schema import FORMAT

HOUSEKEEPING = "_molgraph"
MARKER = f"{HOUSEKEEPING}/lake.json"
LAST_RUN = f"{HOUSEKEEPING}/last_run.json"
STAGING = f"{HOUSEKEEPING}/staging"


class LakeError(MolgraphError):
    """The lake cannot be read or written."""


class Store:
    """Every write is whole or absent, and survives a power cut once it has returned."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        location = os.fspath(location)
        protocol, path = fsspec.core.split_protocol(location)
        self.is_local = protocol in (None, "file")
        if not self.is_local and (protocol != "s3" or "@" in path or "?" in path):
            raise LakeError("A lake is a folder or an s3://bucket/prefix URL, with no credentials in it.")
        options = {} if self.is_local else {"use_listings_cache": False, "skip_instance_cache": True}
        self.fs = fsspec.filesystem(protocol or "file", **options)
        self.root = str(Path(path).expanduser().resolve()) if self.is_local else path.rstrip("/")
        self.url = self.root if self.is_local else f"s3://{self.root}"

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns a failure of the disk or the server into a message. S3's errors share no base class."""
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError) or type(error).__module__.startswith(("botocore", "aio")):
                cause = re.sub(r"://\S*@", "://", str(error))  # An endpoint's URL may hold a password.
                raise LakeError(f"Cannot use the lake {self.url}: {cause}") from None
            raise

    def check_format(self) -> int:
        marker = self.read_json(MARKER)
        if marker is None:
            raise LakeError(f"There is no lake at {self.url}.")
        if marker["format"] > FORMAT:
            raise LakeError(
                f"The lake {self.url} has format {marker['format']}, and this molgraph knows formats up to {FORMAT}. "
                "Upgrade molgraph to open it."
            )
        return marker["format"]

    def sizes(self, folder: str) -> dict[str, int]:
        """The size of every file under `folder`."""
        strict = {"on_error": "raise"} if self.is_local else {}  # Or a folder that cannot be listed looks empty.
        try:
            found = self.fs.find(self._full(folder), detail=True, **strict)
        except FileNotFoundError:
            return {}
        found.pop(self._full(folder), None)  # s3fs lists a folder itself if its first file comes during the call.
        return {path.removeprefix(f"{self.root}/"): info["size"] for path, info in sorted(found.items())}

    def exists(self, path: str) -> bool:
        return self.fs.exists(self._full(path))

    def read(self, path: str) -> bytes:
        return self.fs.cat_file(self._full(path))

    def read_json(self, path: str) -> Any:
        """None if there is no such file."""
        try:
            return json.loads(self.read(path))
        except FileNotFoundError:
            return None

    def read_table(self, path: str) -> pa.Table:
        try:
            return pq.ParquetFile(pa.BufferReader(self.read(path))).read()
        except pa.ArrowInvalid as error:
            raise LakeError(f"{self.url}/{path} is damaged: {error}") from error

    def write(self, path: str, data: bytes, drafts: str = STAGING) -> None:
        if not self.is_local:
            self.fs.pipe_file(self._full(path), data)
            return
        draft = f"{drafts}/{uuid4().hex}"
        Path(self._full(drafts)).mkdir(parents=True, exist_ok=True)
        Path(self._full(draft)).write_bytes(data)
        _sync(self._full(draft))
        self.move(draft, path)

    def write_json(self, path: str, value: object) -> None:
        self.write(path, json.dumps(value).encode())

    def write_table(self, path: str, table: pa.Table, drafts: str = STAGING) -> None:
        file = io.BytesIO()
        pq.write_table(table, file, compression="zstd")
        self.write(path, file.getvalue(), drafts)

    def move(self, source: str, target: str) -> None:
        """On S3 this is a copy and a deletion, and a crash between them leaves both files."""
        if not self.is_local:
            self.fs.cp_file(self._full(source), self._full(target))
            self.delete(source)
            return
        folder = Path(self._full(target)).parent
        folder.mkdir(parents=True, exist_ok=True)
        Path(self._full(source)).replace(self._full(target))
        _sync(folder)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self.fs.rm_file(self._full(path))
            if self.is_local:
                _sync(Path(self._full(path)).parent)

    def each[Item, Result](self, action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Does `action` to every item: many at a time on S3, where the time goes on round trips."""
        if self.is_local:
            return [action(item) for item in items]
        with ThreadPoolExecutor(16) as threads:
            return list(threads.map(action, items))

    def _full(self, path: str) -> str:
        return f"{self.root}/{path}"


def _sync(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
