"""The little that a job must remember of every source in the lake, to plan without opening any."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import batched

from molgraph.lake.batches import batch_sizes
from molgraph.lake.records import Outcome
from molgraph.lake.schema import Row
from molgraph.lake.store import Store


@dataclass(slots=True)
class Entry:
    document_id: str
    version: int
    metadata: int
    sha256: str | None
    has_failed: bool
    reader: str | None
    batch: str | None
    """None until it is committed."""
    is_new: bool
    """Whether this job read it."""

    def describes(self, size: int, stamp: str, metadata: Mapping[str, str]) -> bool:
        return self.version == hash((size, stamp)) and (not metadata or self.metadata == _digest(metadata))


class Catalog:
    """The lake as it will be after the next commit."""

    def __init__(self, store: Store, run_id: str) -> None:
        self._run_id = run_id
        self.entries: dict[str, Entry] = {}
        self.originals: dict[str, str] = {}
        """By SHA-256, the source that holds the rows."""
        self.duplicates: dict[str, set[str]] = {}
        """By SHA-256, the other sources."""
        for some in batched(batch_sizes(store, ["documents"]), 64):
            tables = store.each(lambda batch: store.read_table(f"documents/{batch}"), some)
            for batch, table in zip(some, tables, strict=True):
                for chunk in table.to_batches(10_000):
                    for row in chunk.to_pylist():
                        self.add(row, batch)

    def add(self, row: Row, batch: str | None = None) -> None:
        source, sha256 = row["source"], row["sha256"]
        self.entries[source] = Entry(
            row["document_id"],
            hash((row["size"], row["stamp"])),
            _digest(row["metadata"]),
            sha256,
            row["status"] in (Outcome.FAILED, Outcome.PARTIAL),
            row["model"] and reader_name(row["model"], row["abbreviations"]),
            batch,
            row["run_id"] == self._run_id,
        )
        if row["duplicate_of"]:
            self.duplicates.setdefault(sha256, set()).add(source)
        elif sha256:
            self.originals[sha256] = source

    def remove(self, source: str) -> Entry:
        entry = self.entries.pop(source)
        if entry.sha256 and self.originals.get(entry.sha256) == source:
            del self.originals[entry.sha256]
        elif entry.sha256:
            self.duplicates[entry.sha256].remove(source)
        return entry


def reader_name(model: str, abbreviations: str) -> str:
    """All that decides what a document reads as."""
    return sys.intern(f"{model}+{abbreviations}")


def _digest(metadata: Mapping[str, str] | Iterable[tuple[str, str]]) -> int:
    return hash(frozenset(dict(metadata).items())) if metadata else 0
