"""Tells a poison page or document from a machine's bad luck, by trying again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext, suppress

from molgraph.pipeline.errors import JobError, Lost
from molgraph.pipeline.worker import Leaf
from molgraph.sources import Source

ATTEMPTS = 3
STORAGE_PAUSES = (1, 5, 15)

type Call[Item: (Source, Leaf), Result] = Callable[[Sequence[Item]], Awaitable[list[Result]]]


class Retries:
    def __init__(self) -> None:
        self._quarantine = asyncio.Lock()

    async def divide[Item: (Source, Leaf), Result](
        self, call: Call[Item, Result], items: Sequence[Item], give_up: Callable[[Item, str], Result]
    ) -> list[Result]:
        """A result for each item. What fails together is tried singly, so that a poison item costs only itself."""
        if len(items) > 1:
            with suppress(Lost, OSError):
                return await call(items)
        return [await self._insist(call, item, give_up) for item in items]

    async def _insist[Item: (Source, Leaf), Result](
        self, call: Call[Item, Result], item: Item, give_up: Callable[[Item, str], Result]
    ) -> Result:
        """Retries take turns, so that a page that brings down a shared model cannot frame another suspect."""
        for attempt in range(ATTEMPTS):
            try:
                async with self._quarantine if attempt else nullcontext():
                    return await _outlast_storage(call, item)
            except Lost as lost:
                last = lost
        return give_up(item, f"failed {ATTEMPTS} times: {last}")


async def _outlast_storage[Item: (Source, Leaf), Result](call: Call[Item, Result], item: Item) -> Result:
    """A fault of the disk or the network says nothing about the document, so it must not become its row."""
    for pause in (*STORAGE_PAUSES, 0):
        try:
            return (await call([item]))[0]
        except OSError as error:
            last = error
            await asyncio.sleep(pause)
    raise JobError(f"Cannot read {item.source.url if isinstance(item, Leaf) else item.url}: {last}")
