"""Keeps as many workers and models as there is work and room for, and lends them out."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from math import ceil
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from molgraph.lake.records import Contents, DocumentRow
from molgraph.pipeline.errors import JobError, Lost, ModelLost, describe
from molgraph.pipeline.model import Model
from molgraph.pipeline.pool import Member, Pool
from molgraph.pipeline.settings import Settings
from molgraph.pipeline.worker import Worker
from molgraph.sources import Source

CALLS_PER_WORKER = 2
"""A worker takes seconds to start, so it needs more than one call to be worth it."""
WORKERS_PER_GPU = 16
BYTES_PER_WORKER = 2**30
OPENING_PAGES = 5
"""Opening a document, which includes fetching it, may take as long as this many pages."""


class Crew:
    """With GPUs in the cluster, the workers share one model on each. Without, each has a model on its own node."""

    def __init__(self, settings: Settings, tasks: asyncio.TaskGroup, elastic: bool) -> None:
        self._settings, self._elastic = settings, elastic
        self._workers = Pool(Worker, settings, tasks, self._on_change)
        self._models = Pool(Model, settings, tasks, self._on_change)
        self._waiting: dict[str, deque[asyncio.Future[Member]]] = {}
        """By the document's URL, the one that has waited longest first."""
        self._calls = 0
        self._on_gpu = False
        self._changed, self._model_freed = asyncio.Event(), asyncio.Event()

    @property
    def size(self) -> int:
        return len(self._workers.members)

    async def open(self, source: Source) -> DocumentRow:
        async with self._worker(source) as worker:
            return await self._open(worker, source)

    async def read(self, source: Source, sha256: str, pages: Sequence[int]) -> Contents:
        async with self._worker(source) as worker:
            if worker.document != (source.url, sha256) and (await self._open(worker, source)).sha256 != sha256:
                return Contents.failed(pages, "the file changed or went away while it was being read")
            async with self._model(worker) as model:
                call = worker.actor.read.remote(pages, model.actor)
                return await self._answer(call, self._settings.page_seconds, worker, model)

    async def manage(self) -> None:
        """Follows the cluster and the backlog, for ever."""
        while True:
            self._changed.clear()
            self._resize([node for node in ray.nodes() if node["Alive"]])
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), 0.5)

    def dismiss(self) -> None:
        self._workers.drop_where(lambda _: True)
        self._models.drop_where(lambda _: True)

    def _resize(self, nodes: list[dict[str, Any]]) -> None:
        cpus = sum(_workers_on(node["Resources"]) for node in nodes)
        gpus = sum(int(node["Resources"].get("GPU", 0)) for node in nodes)
        self._on_gpu = self._settings.device == "cuda" or (self._settings.device is None and gpus > 0)
        if self._elastic:  # Actors that wait for room are what makes an autoscaler add nodes.
            cpus, gpus = cpus + 1 + cpus // 4, gpus + 1 + gpus // 4
        elif self._on_gpu and not gpus:
            raise JobError("This machine has no GPU.")
        places = {None, *(node["NodeID"] for node in nodes)}
        self._workers.drop_where(lambda worker: worker.node not in places)
        self._models.drop_where(lambda m: m.node not in places or (m.on_gpu != self._on_gpu and not m.users))

        wanted = min(ceil(self._calls / CALLS_PER_WORKER), cpus, gpus * WORKERS_PER_GPU if self._on_gpu else cpus)
        for _ in range(wanted - self.size):
            self._workers.add(cpus=1, node=None if self._elastic else nodes[0]["NodeID"])
        models = [model for model in self._models.members if model.on_gpu == self._on_gpu]
        if self._on_gpu:
            for _ in range(min(gpus, ceil(self.size / CALLS_PER_WORKER)) - len(models)):
                self._models.add(gpus=1)
        else:
            lacking = Counter(w.node for w in self._workers.members if w.node) - Counter(m.node or "" for m in models)
            for node in lacking.elements():
                self._models.add(node=node)
        self._model_freed.set()

    def _on_change(self) -> None:
        self._changed.set()
        self._employ_all()

    def _employ_all(self) -> None:
        for worker in self._workers.members:
            self._employ(worker)

    def _employ(self, worker: Member) -> None:
        """A worker stays with the document that it has open, and otherwise takes the one that has waited longest."""
        while self._waiting and worker.is_ready and not worker.users:
            url = worker.document[0] if worker.document else None
            url = url if url in self._waiting else next(iter(self._waiting))
            turns = self._waiting.pop(url)
            if not (turn := turns.popleft()).cancelled():
                worker.users = 1
                turn.set_result(worker)
            if turns:
                self._waiting[url] = turns

    @asynccontextmanager
    async def _worker(self, source: Source) -> AsyncIterator[Member]:
        """One that has just answered a ping, so that no page is blamed for a death before its time."""
        self._calls += 1
        worker = None
        if not self.size:
            self._changed.set()
        try:
            while worker is None or not await self._workers.is_alive(worker):
                turn = asyncio.get_running_loop().create_future()
                self._waiting.setdefault(source.url, deque()).append(turn)
                self._employ_all()
                worker = await turn
            yield worker
        finally:
            self._calls -= 1
            if worker:
                worker.users = 0
                self._employ(worker)

    @asynccontextmanager
    async def _model(self, worker: Member) -> AsyncIterator[Member]:
        while True:
            if not worker.is_ready:
                raise Lost("the worker's node was lost")
            free = [model for model in self._models.members if self._can_serve(model, worker)]
            if not free:
                self._model_freed.clear()
                await self._model_freed.wait()
                continue
            model = min(free, key=lambda model: model.users)
            model.users += 1
            try:
                if await self._models.is_alive(model):
                    yield model
                    return
            finally:
                model.users -= 1
                self._model_freed.set()

    def _can_serve(self, model: Member, worker: Member) -> bool:
        if not model.is_ready or model.on_gpu != self._on_gpu:
            return False
        return model.users < WORKERS_PER_GPU if model.on_gpu else model.node == worker.node and not model.users

    async def _open(self, worker: Member, source: Source) -> DocumentRow:
        worker.document = None
        call = worker.actor.open.remote(source)
        document = await self._answer(call, OPENING_PAGES * self._settings.page_seconds, worker)
        worker.document = source.url, document.sha256
        return document

    async def _answer(self, call: Any, seconds: float, worker: Member, model: Member | None = None) -> Any:
        """Raises `OSError` for a fault of the storage. Whoever fails or hangs is replaced."""
        try:
            return await asyncio.wait_for(call, seconds)
        except RayTaskError as error:
            if model and isinstance(error.cause, ModelLost):
                self._models.drop(model)
            raise (OSError if isinstance(error.cause, OSError) else Lost)(describe(error.cause)) from None
        except RayError:
            self._workers.drop(worker)
            raise Lost("the worker crashed") from None
        except TimeoutError:
            self._workers.drop(worker)
            if model:
                self._models.drop(model)
            raise Lost(f"it took more than the limit of {seconds:g} seconds") from None


def _workers_on(resources: dict[str, float]) -> int:
    return int(min(resources.get("CPU", 0), max(1, resources.get("memory", 0) // BYTES_PER_WORKER)))
