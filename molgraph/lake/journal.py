"""Changes several files of the tables as one, on storage that can only write one file at a time.

New files are staged outside the tables. Then the intent is recorded, the old files are deleted, and the new ones are
published. A crash before the intent changes nothing, and after it the next job completes the change. Readers may
briefly miss rows, but never see them twice.
"""

from collections.abc import Callable
from uuid import uuid4

import pyarrow as pa

from molgraph.lake.schema import TABLES
from molgraph.lake.store import STAGING, Store

INTENT = f"{STAGING}/intent-"


class Journal:
    def __init__(self, store: Store, check_lock: Callable[[], None]) -> None:
        self._store, self._check_lock = store, check_lock

    def stage(self, path: str, table: pa.Table) -> None:
        self._store.write_table(_staged(path), table)

    def swap(self, old: list[str], new: list[str]) -> None:
        """Replaces the `old` files with `new` ones, which have been staged."""
        intent = INTENT + uuid4().hex
        self._check_lock()
        self._store.write_json(intent, {"old": old, "new": new})
        self._check_lock()  # Whoever takes the lock from here on finds the intent.
        self._apply(old, new)
        self._store.delete(intent)

    def recover(self) -> None:
        """Completes what a dead job intended, and clears away what it had only staged."""
        leftovers = self._store.sizes(STAGING)
        for path in leftovers:
            if path.startswith(INTENT) and (intent := self._store.read_json(path)):
                staged = [file for file in intent["new"] if _staged(file) in leftovers]
                # A job that lost its lock while it stood still can leave an intent whose files are gone.
                if all(self._store.each(self._store.exists, set(intent["new"]).difference(staged))):
                    self._apply(intent["old"], staged)
                self._store.delete(path)
        self._store.each(self._store.delete, leftovers)

    def _apply(self, old: list[str], new: list[str]) -> None:
        for table in reversed(TABLES):
            self._store.each(self._store.delete, _within(table, old))
        for table in TABLES:
            paths = _within(table, new)
            for some in (paths[:1], paths[1:]):  # The first may overwrite a file whose columns are not the others'.
                self._store.each(lambda path: self._store.move(_staged(path), path), some)


def _staged(path: str) -> str:
    return f"{STAGING}/{path.removesuffix('.parquet').replace('/', '.')}"


def _within(table: str, paths: list[str]) -> list[str]:
    return [path for path in paths if path.startswith(f"{table}/")]
