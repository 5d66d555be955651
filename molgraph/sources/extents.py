"""The bytes of a source, read in place through any depth of archives. Nothing is ever unpacked to disk."""

import io
import struct
import zlib
from collections import deque
from collections.abc import Callable
from functools import lru_cache, partial

from molgraph.sources import limits, storage
from molgraph.sources.errors import DocumentError
from molgraph.sources.source import Extent, Source

Read = Callable[[int, int], bytes]
"""Gives the bytes at (start, length), and fewer only at the end."""

_BLOCK = 2**18


def read_bytes(source: Source) -> bytes:
    if source.error:
        raise DocumentError(source.error)
    limits.check_bytes(source.size)
    if not source.route:
        return storage.read(source.path, 0, source.size)
    *outer, member = source.route
    data = _unpack(reader(source.path, source.stamp, tuple(outer)), member)(0, source.size)
    if len(data) < source.size:
        raise DocumentError("the file is truncated: the archive ends inside it")
    if member.crc is not None and zlib.crc32(data) != member.crc:
        raise DocumentError("the file is damaged: its checksum in the archive does not match")
    return data


@lru_cache(maxsize=12)
def reader(path: str, stamp: str, route: tuple[Extent, ...]) -> Read:
    """What lies at the end of a route. A process keeps these, so that a tar.gz goes on from where it was."""
    if route:
        return _unpack(reader(path, stamp, route[:-1]), route[-1])
    now = storage.look_up(path)
    if isinstance(now, Source) and now.stamp != stamp:
        raise DocumentError("the archive has changed since it was listed")
    return _buffered(partial(storage.read, path), _BLOCK)


def _unpack(read: Read, extent: Extent) -> Read:
    offset = extent.offset
    if extent.packing.startswith("zip"):
        header = read(offset, 30)
        if len(header) < 30 or not header.startswith(b"PK\3\4"):
            raise DocumentError("the archive is damaged: a member is not where its index says")
        offset += 30 + sum(struct.unpack("<HH", header[26:]))  # then come the name and an extra field

    def packed(start: int, length: int) -> bytes:
        length = min(length, extent.length - start)
        return read(offset + start, length) if length > 0 else b""

    return packed if extent.packing in ("plain", "zip") else _Inflater(packed, extent.packing == "gzip").read


def _buffered(read: Read, size: int) -> Read:
    """Serve small reads from whole blocks: a request to S3 costs about the same for either."""
    block = lru_cache(maxsize=2)(lambda index: read(index * size, size))
    return lambda start, length: read(start, length) if length >= size else _gather(block, size, start, length)


def _gather(block: Callable[[int], bytes], size: int, start: int, length: int) -> bytes:
    gathered = io.BytesIO()
    while gathered.tell() < length:
        index, skip = divmod(start + gathered.tell(), size)
        data = block(index)
        gathered.write(data[skip : skip + length - gathered.tell()])
        if len(data) < size:
            break
    return gathered.getvalue()


class _Inflater:
    """Random access to a deflate stream, from copies of zlib's state: one a block lately, and one in 64 for good."""

    def __init__(self, packed: Read, gzip: bool) -> None:
        self._packed = _buffered(packed, 16 * _BLOCK)
        self._gzip = gzip
        self._marks = {0: (0, self._new_stream())}  # block -> (packed bytes used, state)
        self._recent: deque[int] = deque()
        self._block = lru_cache(maxsize=4)(self._reach)

    def read(self, start: int, length: int) -> bytes:
        return _gather(self._block, _BLOCK, start, length)

    def _new_stream(self) -> zlib._Decompress:
        return zlib.decompressobj(zlib.MAX_WBITS + 16 if self._gzip else -zlib.MAX_WBITS)

    def _reach(self, target: int) -> bytes:
        start = target
        while start not in self._marks:
            start -= 1
        for index in range(start, target):
            if len(self._inflate(index)) < _BLOCK:
                return b""
        return self._inflate(target)

    def _inflate(self, index: int) -> bytes:
        used, stream = self._marks[index]
        stream, block = stream.copy(), b""
        while len(block) < _BLOCK:
            chunk = self._packed(used, _BLOCK // 4)
            if stream.eof:
                if not (self._gzip and chunk.startswith(b"\x1f")):  # a gzip file may be several streams in a row
                    break
                stream = self._new_stream()
            try:
                block += stream.decompress(chunk, _BLOCK - len(block))
            except zlib.error as error:
                raise DocumentError(f"the archive is damaged: {error}") from error
            if not chunk:
                break
            used += len(chunk) - len(stream.unused_data if stream.eof else stream.unconsumed_tail)
        self._mark(index + 1, used, stream)
        return block

    def _mark(self, index: int, used: int, stream: zlib._Decompress) -> None:
        if index % 64 and index not in self._marks:
            self._recent.append(index)
        self._marks[index] = used, stream
        if len(self._recent) > 64:
            del self._marks[self._recent.popleft()]


class RangeFile(io.RawIOBase):
    """A `Read` as the file object that tarfile and zipfile want. What they read between seeks, they hold at once."""

    def __init__(self, read: Read, size: int) -> None:
        self._read, self._size = read, size
        self._sought = self._position = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._sought = self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1) -> bytes:
        if self._position + size - self._sought > limits.INDEX_BYTES:
            raise DocumentError(f"the archive's index is beyond the limit of {limits.INDEX_BYTES:,} bytes")
        data = self._read(self._position, size if size >= 0 else self._size - self._position)
        self._position += len(data)
        return data
