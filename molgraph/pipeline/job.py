"""Steers documents from the listing through the crew into the lake. Only the driver writes."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import nullcontext
from functools import partial
from threading import Thread
from typing import TypeVar

from molgraph.lake.records import Contents, DocumentRow, Outcome
from molgraph.lake.writer import Writer
from molgraph.pipeline.crew import Crew
from molgraph.pipeline.errors import JobError, Lost
from molgraph.pipeline.progress import Progress
from molgraph.pipeline.settings import Settings
from molgraph.pipeline.worker import unopened
from molgraph.sources import Source

SPAN = 8
"""The pages that a worker reads in one call."""
ATTEMPTS = 3
STORAGE_PAUSES = (1, 5, 15)
COMPACTION_SECONDS = 3600

Result = TypeVar("Result")


class Job:
    def __init__(self, writer: Writer, settings: Settings, progress: Progress, elastic: bool) -> None:
        self._writer, self._settings, self._progress, self._elastic = writer, settings, progress, elastic
        self._planned: asyncio.Queue[Source | Exception | None] = asyncio.Queue()
        self._opening: asyncio.Queue[tuple[Source, asyncio.Task[DocumentRow]]] = asyncio.Queue()
        self._in_flight = 0
        self._landed = asyncio.Event()
        self._writing, self._quarantine = asyncio.Lock(), asyncio.Lock()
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

        def hand_over(item: Source | Exception | None) -> None:
            loop.call_soon_threadsafe(self._planned.put_nowait, item)

        try:
            for source in sources:
                hand_over(source)
            hand_over(None)
        except Exception as error:
            if not self.is_stopping:
                hand_over(error)

    async def _open_all(self) -> None:
        """Only a few documents for each worker are in flight, which bounds what the driver holds."""
        while source := await self._planned.get():
            if isinstance(source, Exception):
                raise source
            await self._until_in_flight(below=8 + 4 * self._crew.size)
            self._in_flight += 1
            self._opening.put_nowait((source, self._tasks.create_task(self._open(source))))
        await self._until_in_flight(below=1)
        self.is_stopping = True

    async def _admit_all(self) -> None:
        """In the order of the listing, however long each took to open."""
        while True:
            source, opening = await self._opening.get()
            document = await opening
            pages = await self._write(self._writer.admit, document)
            self._tasks.create_task(self._read_document(source, document, pages))

    async def _open(self, source: Source) -> DocumentRow:
        try:
            return await self._insist(source, partial(self._crew.open, source))
        except Lost as lost:
            return unopened(source, Outcome.FAILED, f"opening it failed {ATTEMPTS} times: {lost}")

    async def _read_document(self, source: Source, document: DocumentRow, pages: list[int]) -> None:
        page_bytes = source.size / (document.page_count or 1)
        self._progress.done_bytes += source.size - page_bytes * len(pages)

        async def read_span(span: list[int]) -> None:
            assert document.sha256
            contents = await self._read(source, document.sha256, span)
            await self._write(self._writer.add, document.sha256, contents)
            self._progress.count(contents)
            self._progress.done_bytes += page_bytes * len(span)

        async with asyncio.TaskGroup() as spans:
            for first in range(0, len(pages), SPAN):
                spans.create_task(read_span(pages[first : first + SPAN]))
        self._in_flight -= 1
        self._landed.set()

    async def _read(self, source: Source, sha256: str, pages: list[int]) -> Contents:
        """A span that is lost is read again page by page, so that a poison page costs only itself."""
        call = partial(self._crew.read, source, sha256, pages)
        try:
            return await (self._insist(source, call) if len(pages) == 1 else _outlast_storage(source, call))
        except Lost as lost:
            if len(pages) == 1:
                return Contents.failed(pages, f"reading it failed {ATTEMPTS} times: {lost}")
        contents = Contents()
        for page in pages:
            contents.extend(await self._read(source, sha256, [page]))
        return contents

    async def _insist(self, source: Source, call: Callable[[], Awaitable[Result]]) -> Result:
        """Retries take turns, so that a page that brings down a shared model cannot frame another suspect."""
        for attempt in range(ATTEMPTS):
            try:
                async with self._quarantine if attempt else nullcontext():
                    return await _outlast_storage(source, call)
            except Lost as lost:
                last = lost
        raise last

    async def _commit_regularly(self) -> None:
        """A crash costs the work since the last commit: two seconds' worth at first, half a minute's at most."""
        compacted = time.monotonic()
        while True:
            await asyncio.sleep(min(max(2, self._progress.seconds / 50), 30))
            await self._write(self._writer.commit)
            if time.monotonic() - compacted > COMPACTION_SECONDS:
                await self._write(self._writer.compact)
                compacted = time.monotonic()

    async def _write(self, method: Callable[..., Result], *arguments: object) -> Result:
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


async def _outlast_storage(source: Source, call: Callable[[], Awaitable[Result]]) -> Result:
    """A fault of the disk or the network says nothing about the document, so it must not become its row."""
    for pause in (*STORAGE_PAUSES, 0):
        try:
            return await call()
        except OSError as error:
            last = error
            await asyncio.sleep(pause)
    raise JobError(f"Cannot read {source.url}: {last}")
