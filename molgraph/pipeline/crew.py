"""Keeps as many workers and models as there is work and room for, and lends them out."""

import asyncio
from collections import deque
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
from molgraph.pipeline.sizing import WORKERS_PER_GPU, Room
from molgraph.pipeline.worker import Leaf, Worker
from molgraph.sources import Source

CALLS_PER_WORKER = 2
"""A worker takes seconds to start, so it needs more than one call to be worth it."""


class Crew:
    """With GPUs in the cluster, the workers share the models on them. Without, each runs the networks itself."""

    def __init__(self, settings: Settings, tasks: asyncio.TaskGroup, elastic: bool) -> None:
        self._settings, self._elastic = settings, elastic
        stored = ray.put(settings)
        self._workers, self._models = (Pool(kind, stored, tasks, self._on_change) for kind in (Worker, Model))
        self._waiting: dict[str, deque[asyncio.Future[Member]]] = {}
        """By the URL of the call's first document, the one that has waited longest first."""
        self._calls = 0
        self._on_gpu = False
        self._changed, self._model_freed = asyncio.Event(), asyncio.Event()

    @property
    def size(self) -> int:
        return len(self._workers.members)

    async def open(self, sources: Sequence[Source]) -> list[DocumentRow]:
        async with self._worker(sources[0]) as worker:
            return await self._open(worker, sources)

    async def read(self, leaves: Sequence[Leaf]) -> list[Contents]:
        async with self._worker(leaves[0].source) as worker:

            def is_open(leaf: Leaf) -> bool:
                return worker.documents.get(leaf.source.url) == leaf.sha256

            if not all(map(is_open, leaves)):
                await self._open(worker, list({leaf.source.url: leaf.source for leaf in leaves}.values()))
            async with self._model(worker) as model:
                call = worker.actor.read.remote(list(filter(is_open, leaves)), model and model.actor)
                read = iter(await self._answer(call, self._settings.reading_seconds, worker, model))
            gone = "the file changed or went away while it was being read"
            return [next(read) if is_open(leaf) else leaf.failed(gone) for leaf in leaves]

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
        room = Room.of([node["Resources"] for node in nodes])
        self._on_gpu = self._settings.device == "cuda" or (self._settings.device is None and room.gpus > 0)
        if self._on_gpu and not (room.gpus or self._elastic):
            raise JobError("This machine has no GPU.")
        places = {None, *(node["NodeID"] for node in nodes)}
        self._workers.drop_where(lambda worker: worker.node not in places)
        self._models.drop_where(lambda model: model.node not in places or not (self._on_gpu or model.users))

        workers, gpus = room.stretched() if self._elastic else room
        workers = min(
            ceil(self._calls / CALLS_PER_WORKER), workers, gpus * WORKERS_PER_GPU if self._on_gpu else workers
        )
        for _ in range(workers - self.size):
            self._workers.add(cpus=1, node=None if self._elastic else nodes[0]["NodeID"])
        if self._on_gpu:
            models, share = self._models.members, room.gpu_share
            free = gpus - sum(model.gpus for model in models)
            for _ in range(min(int(free / share), ceil(self.size / CALLS_PER_WORKER) - len(models))):
                self._models.add(gpus=share)
        self._model_freed.set()

    def _on_change(self) -> None:
        self._changed.set()
        self._employ_all()

    def _employ_all(self) -> None:
        for worker in self._workers.members:
            self._employ(worker)

    def _employ(self, worker: Member) -> None:
        """A worker stays with the documents that it has open, and otherwise takes the one that has waited longest."""
        while self._waiting and worker.is_ready and not worker.users:
            url = next((url for url in worker.documents if url in self._waiting), next(iter(self._waiting)))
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
    async def _model(self, worker: Member) -> AsyncIterator[Member | None]:
        """None where the networks run on CPUs."""
        while self._on_gpu:
            if not worker.is_ready:
                raise Lost("the worker's node was lost")
            free = [m for m in self._models.members if m.is_ready and m.users < m.gpus * WORKERS_PER_GPU]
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
        yield None

    async def _open(self, worker: Member, sources: Sequence[Source]) -> list[DocumentRow]:
        worker.documents = {}
        documents = await self._answer(worker.actor.open.remote(sources), self._settings.opening_seconds, worker)
        worker.documents = {document.source: document.sha256 for document in documents}
        return documents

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
