"""Steers documents from the listing through the crew into the lake. Only the driver writes."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from threading import Thread

from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.lake.writer import Writer
from molgraph.pipeline.crew import Crew
from molgraph.pipeline.progress import Progress
from molgraph.pipeline.retries import Retries
from molgraph.pipeline.settings import Settings
from molgraph.pipeline.worker import Leaf, unopened
from molgraph.sources import Source

SPAN = 8
"""The pages that a worker reads in one call."""
GROUP, GROUP_BYTES = 2 * SPAN, 2**20
"""Small documents go through the job in groups, since every call costs more than reading a small picture."""
COMPACTION_SECONDS = 3600


class Job:
    def __init__(self, writer: Writer, settings: Settings, progress: Progress, elastic: bool) -> None:
        self._writer, self._settings, self._progress, self._elastic = writer, settings, progress, elastic
        self._planned: asyncio.Queue[list[Source] | Exception | None] = asyncio.Queue()
        self._opening: asyncio.Queue[tuple[list[Source], asyncio.Task[list[DocumentRow]]]] = asyncio.Queue()
        self._in_flight = 0
        self._landed = asyncio.Event()
        self._writing, self._retries = asyncio.Lock(), Retries()
        self.is_stopping = False
        """Set from any thread to end the job early."""

    async def run(self, sources: Iterator[Source]) -> None:
        """Leaves the last commit to the caller."""
        Thread(target=self._plan, args=(sources, asyncio.get_running_loop()), daemon=True).start()
        try:
            async with asyncio.TaskGroup() as self._tasks:
                self._crew = Crew(self._settings, self._tasks, self._elastic)
                for duty in (self._open_all, self._admit_all, self._commit_regularly, self._crew.manage):
                    self._tasks.create_task(duty())
                while not self.is_stopping:
                    await asyncio.sleep(0.05)
                raise _Ended
        except ExceptionGroup as group:
            if not isinstance(error := _first(group), _Ended):
                raise error from None
        finally:
            self.is_stopping = True
            self._crew.dismiss()

    def _plan(self, sources: Iterator[Source], loop: asyncio.AbstractEventLoop) -> None:
        """Runs ahead of the work in a thread, since a listing can take long and the time left depends on its end."""

        def hand_over(item: list[Source] | Exception | None) -> None:
            loop.call_soon_threadsafe(self._planned.put_nowait, item)

        try:
            for group in _groups(sources):
                hand_over(group)
            hand_over(None)
        except Exception as error:
            if not self.is_stopping:
                hand_over(error)

    async def _open_all(self) -> None:
        """Only a few groups for each worker are in flight, which bounds what the driver holds."""
        while group := await self._planned.get():
            if isinstance(group, Exception):
                raise group
            await self._until_in_flight(below=8 + 4 * self._crew.size)
            self._in_flight += 1
            opening = self._retries.divide(self._crew.open, group, _unopenable)
            self._opening.put_nowait((group, self._tasks.create_task(opening)))
        await self._until_in_flight(below=1)
        self.is_stopping = True

    async def _admit_all(self) -> None:
        """In the order of the listing, however long each took to open."""
        while True:
            group, opening = await self._opening.get()
            leaves = await self._write(self._admit, group, await opening)
            self._tasks.create_task(self._read_group(leaves, sum(source.size for source in group)))

    def _admit(self, group: Sequence[Source], documents: Sequence[DocumentRow]) -> list[Leaf]:
        return [
            Leaf(source, str(document.sha256), number)
            for source, document in zip(group, documents, strict=True)
            for number in self._writer.admit(document)
        ]

    async def _read_group(self, leaves: list[Leaf], size: int) -> None:
        async def read_span(span: list[Leaf]) -> None:
            read = await self._retries.divide(self._crew.read, span, _unreadable)
            await self._write(self._add, span, read)
            for contents in read:
                self._progress.count(contents)
            self._progress.done_bytes += size * len(span) / len(leaves)

        async with asyncio.TaskGroup() as spans:
            for first in range(0, len(leaves), SPAN):
                spans.create_task(read_span(leaves[first : first + SPAN]))
        self._progress.done_bytes += 0 if leaves else size
        self._in_flight -= 1
        self._landed.set()

    def _add(self, span: Sequence[Leaf], read: Sequence[Contents]) -> None:
        documents: dict[str, Contents] = defaultdict(Contents)
        for leaf, contents in zip(span, read, strict=True):
            documents[leaf.sha256].extend(contents)
        for sha256, contents in documents.items():
            self._writer.add(sha256, contents)

    async def _commit_regularly(self) -> None:
        """A crash costs the work since the last commit: two seconds' worth at first, half a minute's at most."""
        compacted = time.monotonic()
        while True:
            await asyncio.sleep(min(max(2, self._progress.seconds / 50), 30))
            await self._write(self._writer.commit)
            if time.monotonic() - compacted > COMPACTION_SECONDS:
                await self._write(self._writer.compact)
                compacted = time.monotonic()

    async def _write[Result](self, method: Callable[..., Result], *arguments: object) -> Result:
        """In a thread, so that the workers are kept busy while the storage is slow."""
        async with self._writing:
            with self._writer.store.explained():
                return await asyncio.to_thread(method, *arguments)

    async def _until_in_flight(self, below: int) -> None:
        while self._in_flight >= below:
            self._landed.clear()
            await self._landed.wait()


class _Ended(Exception):
    """Cancels a task group."""


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error


def _groups(sources: Iterator[Source]) -> Iterator[list[Source]]:
    group: list[Source] = []
    for source in sources:
        if len(group) == GROUP or (group and sum(other.size for other in group) + source.size > GROUP_BYTES):
            yield group
            group = []
        group.append(source)
    yield from [group] if group else ()


def _unopenable(source: Source, cause: str) -> DocumentRow:
    return unopened(source, Outcome.FAILED, f"opening it {cause}")


def _unreadable(leaf: Leaf, cause: str) -> Contents:
    return leaf.failed(f"reading it {cause}")
