"""Keeps an object in a process of its own, where a crash or a hang costs one answer and no more."""

import os
import signal
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from threading import Lock, Thread
from typing import Any

from molgraph.thrift import economise

START_SECONDS = 120.0

_owner: Connection


class NoAnswer(Exception):
    """The object raised an exception, crashed or ran out of time."""


class Apart:
    """`build` makes the object, and must be picklable. After a crash or a hang, the next call makes another.

    `assist` is what the object's `ask_owner` calls, in this process.
    """

    def __init__(self, build: Callable[[], object], assist: Callable[..., object] = lambda *_: None) -> None:
        self._build, self._assist, self._lock = build, assist, Lock()
        self._end: weakref.finalize[Any, Any] | None = None

    def start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as apart; apart.serve({theirs.fileno()})"],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # So that what it starts can be ended with it.
            )
        self._end = weakref.finalize(self, _end, process, self._pipe)
        try:
            self._ask(self._build, START_SECONDS)
        except NoAnswer:
            self._end()
            raise

    def call(self, method: str, *arguments: object, seconds: float | None) -> Any:
        with self._lock:
            if not (self._end and self._end.alive):
                self.start()
            return self._ask((method, arguments), seconds)

    def _ask(self, request: object, seconds: float | None) -> Any:
        assert self._end
        try:
            self._pipe.send(request)
            while (message := self._receive(seconds))[0] == "question":
                self._pipe.send(self._assistance(message[1]))
        except BaseException as fault:  # Ctrl-C too, or the late answer would be taken for the next one.
            self._end()
            raise NoAnswer("it crashed") if isinstance(fault, EOFError | OSError) else fault from None
        if message[0] == "error":
            raise NoAnswer(message[1])
        return message[1]

    def _receive(self, seconds: float | None) -> tuple[str, Any]:
        if not self._pipe.poll(seconds):
            raise NoAnswer(f"it took more than {seconds:g} seconds")
        return self._pipe.recv()

    def _assistance(self, arguments: tuple[object, ...]) -> object:
        try:
            return self._assist(*arguments)
        except Exception as error:
            return error


def _end(process: subprocess.Popen[bytes], pipe: Connection) -> None:
    with process, pipe, suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def serve(descriptor: int) -> None:
    """Runs in the other process. The first request builds the object, and the others call it."""
    global _owner
    economise()
    Thread(target=_die_with_owner, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _owner, target = Connection(descriptor), None
    while True:
        request = _owner.recv()
        try:
            if callable(request):
                target, answer = request(), None
            else:
                method, arguments = request
                answer = getattr(target, method)(*arguments)
            _owner.send(("answer", answer))
        except Exception as error:
            _owner.send(("error", str(error) or type(error).__name__))


def ask_owner(*arguments: object) -> Any:
    _owner.send(("question", arguments))
    if isinstance(answer := _owner.recv(), Exception):
        raise answer
    return answer


def _die_with_owner(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)
