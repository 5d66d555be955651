"""Spreads reading over this machine's cores, in processes: the reader holds Python's lock most of the time."""

import os
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from itertools import batched, chain, islice
from math import ceil
from threading import local

from molgraph.apart import Apart, NoAnswer, ask_owner
from molgraph.networks import RemoteNetworks, answer, best_device, load_networks
from molgraph.reading.desk import Desk
from molgraph.reading.recipe import Recipe

FEW = 64
"""So many drawings are read before other processes would have paid for their start."""
BATCHES = {"cpu": 8, "cuda": 64}
BYTES_PER_WORKER = 2**30

type Task[Item, Result] = Callable[[Desk, Sequence[Item]], Iterable[Result]]
"""Gives the results for a batch. Other processes must be able to import it."""


def spread[Item, Result](
    task: Task[Item, Result],
    items: Iterable[Item],
    recipe: Recipe,
    lost: Callable[[Item, str], Result],
    drawings: int = 1,
) -> Iterator[Result]:
    """All results, in order. `lost` gives one for an item that brings its process down, and is told the cause.

    `drawings` is about how many an item holds. The recipe is checked at the call. A GPU stays with this process, which
    runs the networks for the others.
    """
    desk, items = _desk(recipe, _circumstances(recipe)), iter(items)
    first = list(islice(items, FEW // drawings + 1))
    device, workers = best_device(), count_workers() if len(first) * drawings > FEW else 1
    batches = batched(chain(first, items), ceil(BATCHES[device] / drawings))
    if workers == 1:
        return (result for batch in batches for result in task(desk, batch))
    hire = partial(Apart, partial(_Clerk, recipe, device != "cpu"), partial(answer, desk.networks))
    return _in_parallel(task, batches, hire, workers, lost)


def count_workers() -> int:
    import psutil
    from joblib import cpu_count  # It knows a container's limit.

    return max(1, min(cpu_count(), psutil.virtual_memory().total // BYTES_PER_WORKER))


@lru_cache(maxsize=4)
def _desk(recipe: Recipe, _: Hashable) -> Desk:
    """Kept for the next call in the same circumstances."""
    return Desk(recipe)


def _circumstances(recipe: Recipe) -> Hashable:
    """A model may be trained anew in its folder, and a forked process must not share the voters' pipes."""
    files = (file for folder in (recipe.model, recipe.shadow) if folder for file in folder.glob("*") if file.is_file())
    return os.getpid(), max((file.stat().st_mtime_ns for file in files), default=0)


class _Clerk:
    def __init__(self, recipe: Recipe, borrows_networks: bool) -> None:
        self._desk = Desk(recipe, RemoteNetworks(ask_owner) if borrows_networks else load_networks(recipe.model, "cpu"))

    def do[Item, Result](self, task: Task[Item, Result], batch: Sequence[Item]) -> list[Result]:
        return list(task(self._desk, batch))


def _in_parallel[Item, Result](
    task: Task[Item, Result],
    batches: Iterator[Sequence[Item]],
    hire: Callable[[], Apart],
    workers: int,
    lost: Callable[[Item, str], Result],
) -> Iterator[Result]:
    own = local()

    def do(batch: Sequence[Item]) -> list[Result]:
        if not hasattr(own, "clerk"):
            own.clerk = hire()
        try:
            return own.clerk.call("do", task, batch, seconds=None)
        except NoAnswer as fault:
            return [lost(batch[0], str(fault))] if len(batch) == 1 else [r for item in batch for r in do([item])]

    threads = ThreadPoolExecutor(workers)
    running: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            running.append(threads.submit(do, batch))
            if len(running) > 4 * workers:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        threads.shutdown(cancel_futures=True)
