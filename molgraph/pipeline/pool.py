"""A set of Ray actors of one class, any of which may be waiting for a node, or dead."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from molgraph.pipeline.errors import JobError, describe

MAX_FALSE_STARTS = 5


@dataclass(eq=False)
class Member:
    actor: Any
    node: str | None
    """Where it runs, or must run. None while Ray is looking for a node."""
    gpus: float
    is_ready: bool = False
    users: int = 0
    documents: dict[str, str | None] = field(default_factory=dict)
    """The SHA-256 of what a worker has open, by URL."""


class Pool:
    def __init__(self, kind: type, settings: Any, tasks: asyncio.TaskGroup, changed: Callable[[], None]) -> None:
        """`settings` is a reference into Ray's store."""
        self.members: list[Member] = []
        self._name = kind.__name__.lower()
        self._class: Any = ray.remote(kind)
        self._settings, self._tasks, self._changed = settings, tasks, changed
        self._false_starts = 0

    def add(self, *, cpus: int = 0, gpus: float = 0, node: str | None = None) -> None:
        selector = {"ray.io/node-id": node} if node else None
        actor = self._class.options(num_cpus=cpus, num_gpus=gpus, label_selector=selector).remote()
        self.members.append(member := Member(actor, node, gpus))
        self._tasks.create_task(self._start(member, self._false_starts))

    def drop(self, member: Member) -> None:
        if member in self.members:
            self.members.remove(member)
            member.is_ready = False
            ray.kill(member.actor)
            self._changed()

    def drop_where(self, condition: Callable[[Member], bool]) -> None:
        for member in [member for member in self.members if condition(member)]:
            self.drop(member)

    async def is_alive(self, member: Member) -> bool:
        try:
            await member.actor.ping.remote()
        except RayError:
            self.drop(member)
        return member.is_ready

    async def _start(self, member: Member, false_starts: int) -> None:
        try:
            member.node = await member.actor.start.remote(self._settings)
        except RayError as error:
            if member not in self.members:
                return
            if isinstance(error, RayTaskError):
                raise JobError(f"Cannot start a {self._name}: {describe(error.cause)}") from error
            if false_starts == MAX_FALSE_STARTS:
                raise JobError(f"Every {self._name} dies as it starts: see Ray's logs on the nodes.") from error
            self._false_starts = false_starts + 1  # Those that a lost node takes with it count as one.
            self.drop(member)
        else:
            member.is_ready, self._false_starts = member in self.members, 0
            self._changed()
