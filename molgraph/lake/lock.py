"""One job writes to a lake at a time, and a dead job does not keep the next one out."""

import fcntl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from uuid import uuid4

from molgraph.lake.store import HOUSEKEEPING, LakeError, Store

LEASES = f"{HOUSEKEEPING}/leases"
LEASE_SECONDS = 15.0
"""How long a lease on S3 must go without renewal before its job counts as dead."""


class LakeBusy(LakeError):
    def __init__(self, store: Store) -> None:
        super().__init__(f"Another job is writing to the lake {store.url}. Run this one when it has ended.")


@contextmanager
def lock(store: Store) -> Iterator[Callable[[], None]]:
    """Yields a check that raises `LakeBusy` once the lock has been lost."""
    if store.is_local:
        with _file_lock(store):
            yield lambda: None
    else:
        with _Lease(store) as lease:
            yield lease.check


@contextmanager
def _file_lock(store: Store) -> Iterator[None]:
    """The kernel holds it for exactly as long as the process lives."""
    path = Path(store.root, HOUSEKEEPING, "lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LakeBusy(store) from None
        yield


class _Lease:
    """Leases are numbered, and the highest one holds. Its job keeps changing its content, and empties it at the end.

    A job watches for such a change, so no two clocks need agree.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ended = Event()
        self._renewer = Thread(target=self._renew, daemon=True)

    def __enter__(self) -> _Lease:
        earlier = list(self._store.sizes(LEASES))
        if earlier and self._is_renewed(earlier[-1]):
            raise LakeBusy(self._store)
        self._path = f"{LEASES}/{int(Path(earlier[-1]).name) + 1 if earlier else 1:012}"
        try:
            self._store.fs.pipe_file(f"{self._store.root}/{self._path}", uuid4().bytes, mode="create")
        except OSError:
            if self._store.exists(self._path):
                raise LakeBusy(self._store) from None
            raise
        self.check()
        self._store.each(self._store.delete, earlier)
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._renewer.join()
        self._write(b"")

    def check(self) -> None:
        if max(self._store.sizes(LEASES), default=None) != self._path:
            raise LakeBusy(self._store)

    def _is_renewed(self, path: str) -> bool:
        deadline = time.monotonic() + LEASE_SECONDS
        try:
            first = latest = self._store.read(path)
            while latest and latest == first and time.monotonic() < deadline:
                time.sleep(LEASE_SECONDS / 30)
                latest = self._store.read(path)
        except FileNotFoundError:  # A newer lease has replaced it.
            return True
        return latest not in (first, b"")

    def _renew(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / 8):
            self._write(uuid4().bytes)

    def _write(self, content: bytes) -> None:
        with suppress(LakeError), self._store.explained():  # An unwritten lease runs out, which is safe.
            self._store.write(self._path, content)
