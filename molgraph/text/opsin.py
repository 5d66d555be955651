"""Systematic names to structures, by OPSIN where it is installed. One process serves all the names of this one."""

import atexit
import logging
import os
import select
import shutil
import subprocess
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock

from molgraph.errors import MolgraphError

_DEBIAN_JAR = "/usr/share/java/opsin-cli.jar"
_FRUGAL = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m")
_PATIENCE = 120  # seconds, for Java to start on a busy node

logger = logging.getLogger(__name__)


def find_opsin() -> list[str] | None:
    """The command that runs it: the jar that MOLGRAPH_OPSIN names (nothing, if that is empty), or Debian's."""
    named, java = os.environ.get("MOLGRAPH_OPSIN"), shutil.which("java")
    jar = _DEBIAN_JAR if named is None else named
    if java and Path(jar).is_file():
        return [java, *_FRUGAL, "-jar", jar, "-osmi"]
    if named:
        raise MolgraphError(f"MOLGRAPH_OPSIN names {named}, but " + ("that is no file" if java else "Java is missing"))
    return None


class Opsin:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0)
        self._lock = Lock()
        atexit.register(self.close)

    def parse(self, name: str) -> str | None:
        """A SMILES, or None for what it does not understand. If it dies or hangs, it is asked no more."""
        asking, answers = self._process.stdin, self._process.stdout
        with self._lock:
            if not asking or not answers or asking.closed:
                return None
            try:
                asking.write(" ".join(name.split()).encode() + b"\n")
                answer = answers.readline() if select.select([answers], [], [], _PATIENCE)[0] else b""
            except BrokenPipeError:
                answer = b""
            if not answer:
                logger.warning("OPSIN has stopped answering, so names are no longer checked.")
                self.close()
            return answer.decode().strip() or None

    def close(self) -> None:
        self._process.kill()
        self._process.__exit__(None, None, None)


@cache
def _running(_process_id: int) -> Opsin | None:
    """A forked process must not share its parent's pipes."""
    command = find_opsin()
    return Opsin(command) if command else None


@lru_cache(4096)
def smiles_of_name(name: str) -> str | None:
    opsin = _running(os.getpid())
    return opsin.parse(name) if opsin else None
