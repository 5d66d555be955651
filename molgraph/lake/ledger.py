"""Puts and removes whole documents: in memory at first, and in the tables at each commit."""

from collections import defaultdict
from functools import lru_cache, partial

from molgraph.lake import batches
from molgraph.lake.catalog import Catalog
from molgraph.lake.journal import Journal
from molgraph.lake.records import Record
from molgraph.lake.store import Store


class Ledger:
    def __init__(self, store: Store, journal: Journal, run_id: str) -> None:
        self._store, self._journal = store, journal
        self.catalog = Catalog(store, run_id)
        self._added: dict[str, Record] = {}
        self._removed: dict[str, set[str]] = defaultdict(set)
        self._read_batch = lru_cache(2)(partial(batches.read_batch, store))

    def get(self, source: str) -> Record:
        entry = self.catalog.entries[source]
        if entry.batch is None:
            return self._added[source]
        return batches.find_record(self._read_batch(entry.batch), entry.batch, entry.document_id)

    def put(self, record: Record) -> None:
        document = record.document
        if document.source in self.catalog.entries:
            self.remove(document.source)
        self._added[document.source] = record
        self.catalog.add(vars(document) | {"document_id": document.document_id})

    def remove(self, source: str) -> None:
        entry = self.catalog.remove(source)
        if entry.batch is None:
            del self._added[source]
        else:
            self._removed[entry.batch].add(entry.document_id)

    def commit(self) -> None:
        """All or nothing. Files never change, so a batch that loses a document is written anew."""
        if not self._added and not self._removed:
            return
        partitions = defaultdict(list)
        for record in self._added.values():
            partitions[record.document.partition].append(record)
        new = self._store.each(lambda name: self._stage(name, batches.tabulate(partitions[name])), partitions)
        for batch, document_ids in self._removed.items():
            rest = batches.without(self._read_batch(batch), document_ids)
            if rest["documents"].num_rows:
                new.append(self._stage(batches.partition_of(batch), rest))
        self._journal.swap(batches.files_of(self._removed), batches.files_of(new))
        self._added.clear()
        self._removed.clear()

    def compact(self) -> None:
        """To be called after a commit."""
        for group in batches.merges(batches.batch_sizes(self._store)):
            parts = self._store.each(partial(batches.read_batch, self._store), group)
            merged = self._stage(batches.partition_of(group[0]), batches.concatenate(parts))
            self._journal.swap(batches.files_of(group), batches.files_of([merged]))

    def upgrade(self) -> None:
        """Rewrites every batch in one commit, as plain readers cannot glob files whose columns differ."""
        old = list(batches.batch_sizes(self._store))
        new = [self._stage(batches.partition_of(batch), batches.read_upgraded(self._store, batch)) for batch in old]
        self._stage_as(batches.EMPTY, batches.tabulate([]))
        self._journal.swap(batches.files_of(old), batches.files_of([batches.EMPTY, *new]))

    def _stage(self, partition: str, tables: batches.Tables) -> str:
        batch = batches.new_batch(partition)
        self._stage_as(batch, tables)
        return batch

    def _stage_as(self, batch: str, tables: batches.Tables) -> None:
        for name, table in tables.items():
            self._journal.stage(f"{name}/{batch}", table)
        for source in tables["documents"]["source"].to_pylist():
            self.catalog.entries[source].batch = batch
