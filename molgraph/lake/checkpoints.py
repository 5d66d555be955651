"""Keeps the pages of unfinished documents outside the tables, so that a rerun does not read them again."""

from collections import defaultdict
from collections.abc import Callable
from uuid import uuid4

import pyarrow as pa

from molgraph.lake.linking import LINKS
from molgraph.lake.records import Contents
from molgraph.lake.schema import EVIDENCE, PAGES, STRUCTURES
from molgraph.lake.store import HOUSEKEEPING, Store

FOLDER = f"{HOUSEKEEPING}/checkpoints"
_SCHEMA = pa.schema(
    {
        "sha256": pa.string(),
        "reader": pa.string(),
        "pages": pa.list_(pa.struct([*PAGES, *LINKS])),
        "structures": pa.list_(pa.struct(pa.unify_schemas([STRUCTURES, EVIDENCE]))),
    }
)


class Checkpoints:
    """A file holds the pages read between two commits, and goes when all their documents are in the tables."""

    def __init__(self, store: Store, reader: str, is_finished: Callable[[str], bool]) -> None:
        self._store, self._reader = store, reader
        self._contents: dict[str, Contents] = defaultdict(Contents)
        self._unsaved: dict[str, Contents] = defaultdict(Contents)
        self._files: dict[str, set[str]] = {path: set() for path in store.sizes(FOLDER)}
        for path, documents in self._files.items():
            for row in store.read_table(path).to_pylist():
                sha256 = row["sha256"]
                if row["reader"] != reader or is_finished(sha256):
                    continue
                # A file that was kept for one document can still hold an earlier reading of another.
                if self.pages_read(sha256).isdisjoint(page["page"] for page in row["pages"]):
                    documents.add(sha256)
                    self._contents[sha256].extend(Contents(row["pages"], row["structures"]))

    def pages_read(self, sha256: str) -> set[int]:
        return {page["page"] for page in self._contents[sha256].pages}

    def add(self, sha256: str, contents: Contents) -> None:
        self._contents[sha256].extend(contents)
        self._unsaved[sha256].extend(contents)

    def take(self, sha256: str) -> Contents:
        self._unsaved.pop(sha256, None)
        return self._contents.pop(sha256)

    def save(self) -> None:
        """To be called once the documents that were taken are committed."""
        if self._unsaved:
            path = f"{FOLDER}/{uuid4().hex}"
            rows = [{"sha256": key, "reader": self._reader, **vars(pages)} for key, pages in self._unsaved.items()]
            self._store.write_table(path, pa.Table.from_pylist(rows, _SCHEMA))
            self._files[path] = set(self._unsaved)
            self._unsaved.clear()
        for path, documents in list(self._files.items()):
            if self._contents.keys().isdisjoint(documents):
                self._store.delete(path)
                del self._files[path]
