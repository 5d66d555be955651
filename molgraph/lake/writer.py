"""Decides what a job must read, and what becomes of new, changed and repeated sources."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from molgraph.lake import batches
from molgraph.lake.catalog import Entry, reader_name
from molgraph.lake.checkpoints import Checkpoints
from molgraph.lake.journal import Journal
from molgraph.lake.ledger import Ledger
from molgraph.lake.lock import lock
from molgraph.lake.records import Contents, DocumentRow, Record
from molgraph.lake.schema import FORMAT, TABLES
from molgraph.lake.store import MARKER, LakeError, Store

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """Who writes, and which of the lake's documents it may read again."""

    run_id: str
    model: str
    abbreviations: str
    retry_failed: bool = False
    reread: bool = False


@contextmanager
def open_writer(store: Store, run: Run) -> Iterator[Writer]:
    """Locks the lake, and creates, completes or upgrades it. After that only `Writer.commit` stores anything."""
    with ExitStack() as stack:
        with store.explained():
            _check_place(store)
            journal = Journal(store, stack.enter_context(lock(store)))
            journal.recover()
            _create(store)
            writer = Writer(store, journal, run)
        if not run.reread and (outdated := writer.count_outdated()):
            raise LakeError(
                f"The lake {store.url} has {outdated:,} document{'s' * (outdated > 1)} from another model or other "
                "abbreviations. Pass --reread to replace the old rows, or write to a new lake."
            )
        writer.upgrade()
        yield writer


def _check_place(store: Store) -> None:
    if not store.exists(MARKER):
        for table in TABLES:
            if store.sizes(table).keys() - {f"{table}/{batches.EMPTY}"}:
                raise LakeError(f"{store.url} is no lake, and its folder {table} is in use. Choose another place.")
    elif store.check_format() == 1 and store.sizes("reactions"):
        raise LakeError(f"The lake {store.url} needs its folder reactions for a new table. Move your files out of it.")


def _create(store: Store) -> None:
    if not store.exists(MARKER):
        for name, table in batches.tabulate([]).items():
            store.write_table(f"{name}/{batches.EMPTY}", table)
        store.write_json(MARKER, {"format": FORMAT})


class Writer:
    """For one thread at a time, except for `wants`."""

    def __init__(self, store: Store, journal: Journal, run: Run) -> None:
        self.store, self._run = store, run
        self.outcomes: Counter[str] = Counter()
        """Of the sources admitted: a document's status, or `duplicate`, or `unchanged` if only its stamp is new."""
        self._reader = reader_name(run.model, run.abbreviations)
        self._ledger = Ledger(store, journal, run.run_id)
        self._catalog = self._ledger.catalog
        self._checkpoints = Checkpoints(store, self._reader, lambda sha256: not self._needs_reading(sha256))
        self._listed: set[str] = set()
        self._failure: BaseException | None = None
        self._in_progress: dict[str, list[DocumentRow]] = {}
        """By SHA-256: the document being read, then its duplicates, which are never committed before it."""

    def wants(self, source: str, size: int, stamp: str, metadata: Mapping[str, str]) -> bool:
        """Whether the source must be opened."""
        self._listed.add(source)
        entry = self._catalog.entries.get(source)
        if entry and entry.sha256 and not stamp:  # Named, but out of reach: that is no reason to give up its rows.
            return False
        if entry is None or not entry.describes(size, stamp, metadata):
            return True
        return self._needs_reading(entry.sha256) if entry.sha256 else self._is_due(entry)

    def admit(self, document: DocumentRow) -> list[int]:
        """Takes what opening a source showed, and returns the pages to read.

        The first copy of some bytes is the one that is read, so sources must be admitted in the order of their listing.
        """
        document = replace(document, run_id=self._run.run_id)
        if old := self._catalog.entries.get(document.source):
            if old.sha256 and not document.sha256 and old.describes(document.size, document.stamp, {}):
                # It has not changed, so the rows from when it did open still hold.
                self.outcomes[document.status.value] += 1
                return []
            if old.metadata and not document.metadata:  # Named without its manifest this time.
                document = replace(document, metadata=self._ledger.get(document.source).document.metadata)
            if old.sha256 != document.sha256:
                self._retire(document.source)
        if (sha256 := document.sha256) and sha256 not in self._in_progress and self._needs_reading(sha256):
            document = replace(document, model=self._run.model, abbreviations=self._run.abbreviations)
            self._in_progress[sha256] = [document]
            return self._advance(sha256)
        self.outcomes[self._file_unread(document)] += 1
        return []

    def add(self, sha256: str, contents: Contents) -> None:
        """Takes pages that `admit` asked for. The document enters the lake with the last of them."""
        self._checkpoints.add(sha256, contents)
        self._advance(sha256)

    def drop_vanished_members(self) -> None:
        """Once all that was listed is done: an archive that has changed may have lost members, or its damage."""
        archives = {source.partition("!/")[0] for source in self._listed if "!/" in source}
        unlisted = self._catalog.entries.keys() - self._listed if archives else ()
        for source in sorted(source for source in unlisted if source.partition("!/")[0] in archives):
            with self.store.explained():
                self._retire(source)

    def commit(self) -> None:
        with self._storing():
            self._ledger.commit()
            self._checkpoints.save()

    def compact(self) -> None:
        self.commit()
        with self._storing():
            self._ledger.compact()

    def upgrade(self) -> None:
        """Brings a lake of an earlier format up to date. The marker goes first, to keep earlier releases out."""
        with self._storing():
            if not batches.is_current(self.store):
                logger.warning("Upgrading the lake %s to format %s. This rewrites it once.", self.store.url, FORMAT)
                self.store.write_json(MARKER, {"format": FORMAT})
                self._ledger.upgrade()

    def has_failed(self, source: str) -> bool:
        entry = self._catalog.entries.get(source)
        return entry is not None and entry.has_failed

    def count_outdated(self) -> int:
        return sum(entry.reader not in (None, self._reader) for entry in self._catalog.entries.values())

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """A change that broke off must not be built on: opening the lake again completes it or discards it."""
        if self._failure:
            raise self._failure
        try:
            with self.store.explained():
                yield
        except BaseException as error:
            self._failure = error
            raise

    def _needs_reading(self, sha256: str) -> bool:
        entry = self._catalog.entries.get(self._catalog.originals.get(sha256, ""))
        return entry is None or self._is_due(entry)

    def _is_due(self, entry: Entry) -> bool:
        if entry.reader not in (None, self._reader):
            return True
        return self._run.retry_failed and entry.has_failed and not entry.is_new

    def _file_unread(self, document: DocumentRow) -> str:
        """Enters a source that has nothing new to read, and returns its outcome."""
        if document.sha256 is None:
            self._ledger.put(Record(document))
            return document.status.value
        if document.sha256 in self._in_progress:
            self._in_progress[document.sha256].append(document)
        elif self._catalog.originals[document.sha256] == document.source:
            self._hand_over(document.source, document)
            return "unchanged"
        else:
            self._ledger.put(Record(document.as_duplicate()))
        return "duplicate"

    def _advance(self, sha256: str) -> list[int]:
        """Returns the pages that are still missing, and concludes the document if there are none."""
        document, *duplicates = self._in_progress[sha256]
        known = self._checkpoints.pages_read(sha256)
        if missing := [page for page in range(1, (document.page_count or 0) + 1) if page not in known]:
            return missing
        if (holder := self._catalog.originals.get(sha256)) and holder != document.source:
            duplicates.insert(0, self._ledger.get(holder).document)
        for duplicate in duplicates:
            self._ledger.put(Record(duplicate.as_duplicate()))
        record = Record.concluded(document, self._checkpoints.take(sha256))
        self._ledger.put(record)
        self.outcomes[record.document.status.value] += 1
        del self._in_progress[sha256]
        return []

    def _retire(self, source: str) -> None:
        """The source no longer has these bytes. Their rows go, unless a duplicate is there to inherit them."""
        sha256 = self._catalog.entries[source].sha256 or ""
        if self._catalog.originals.get(sha256) == source and (heirs := self._catalog.duplicates.get(sha256)):
            self._hand_over(source, self._ledger.get(min(heirs)).document)
        else:
            self._ledger.remove(source)

    def _hand_over(self, source: str, successor: DocumentRow) -> None:
        old = self._ledger.get(source)
        self._ledger.remove(source)
        self._ledger.put(Record(successor.as_successor(old.document), old.contents, old.reactions))
