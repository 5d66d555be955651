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

START_SECONDS = 120.0


class NoAnswer(Exception):
    """The object raised an exception, crashed or ran out of time."""


class Apart:
    """`build` makes the object, and must be picklable. After a crash or a hang, the next call makes another."""

    def __init__(self, build: Callable[[], object]) -> None:
        self._build, self._lock = build, Lock()
        self._end: weakref.finalize[Any, Any] | None = None

    def start(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as apart; apart.serve({theirs.fileno()})"],
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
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

    def call(self, method: str, *arguments: object, seconds: float) -> Any:
        with self._lock:
            if not (self._end and self._end.alive):
                self.start()
            return self._ask((method, arguments), seconds)

    def _ask(self, request: object, seconds: float) -> Any:
        assert self._end
        try:
            self._pipe.send(request)
            if not self._pipe.poll(seconds):
                raise NoAnswer(f"it took more than {seconds:g} seconds")
            answer, error = self._pipe.recv()
        except BaseException as fault:  # Ctrl-C too, or the late answer would be taken for the next one.
            self._end()
            raise NoAnswer("it crashed") if isinstance(fault, EOFError | OSError) else fault from None
        if error is not None:
            raise NoAnswer(error)
        return answer


def _end(process: "subprocess.Popen[bytes]", pipe: Connection) -> None:
    with process, pipe, suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def serve(descriptor: int) -> None:
    """Runs in the other process. The first request builds the object, and the others call it."""
    Thread(target=_die_with_owner, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    pipe, target = Connection(descriptor), None
    while True:
        request = pipe.recv()
        try:
            if callable(request):
                target, answer = request(), None
            else:
                method, arguments = request
                answer = getattr(target, method)(*arguments)
            pipe.send((answer, None))
        except Exception as error:
            pipe.send((None, str(error) or type(error).__name__))


def _die_with_owner(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)
