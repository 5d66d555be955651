"""Runs a command, and measures every process that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from molgraph.cli.terminal import Exit

HEADER = f"{'':34}{'CPU s':>8}{'each':>9}{'peak MB':>9}"

_ROLES = {
    "workers": ("ray::Worker", "molgraph.apart", "default_worker.py", "ray::IDLE"),
    "GPU actors": ("ray::Model",),
    "OPSIN": ("/java ",),
    "MLflow": ("molgraph.tracking",),
    "MLflow's report": ("molgraph report",),
}
"""By what a command line holds."""
_PAUSE = 0.1


@dataclass
class Cost:
    cpu_seconds: float = 0.0
    peak_bytes: int = 0
    """Of the largest process."""

    @classmethod
    def of_all(cls, costs: Iterable[Cost]) -> Cost:
        total = cls()
        for cost in costs:
            total.add(cost)
        return total

    def add(self, other: Cost) -> None:
        self.cpu_seconds += other.cpu_seconds
        self.peak_bytes = max(self.peak_bytes, other.peak_bytes)


@dataclass
class Measurement:
    status: int
    seconds: float
    stages: dict[str, Cost] = field(default_factory=dict)

    @property
    def total(self) -> Cost:
        return Cost.of_all(self.stages.values())


def peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def measure(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]) -> Measurement:
    """Ray does not account for its children, so all are polled. Each may go short by its last tenth of a second."""
    seen: dict[psutil.Process, tuple[str, Cost]] = {}
    started = time.monotonic()
    with psutil.Popen(command, cwd=folder, env={**os.environ, **environment}, stdout=subprocess.DEVNULL) as root:
        while not os.waitid(os.P_PID, root.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.Error, OSError, IndexError):  # It has just ended.
                    role = "main process" if process is root else _role(process)
                    seen[process] = role, Cost(sum(process.cpu_times()[:2]), peak_bytes(process.pid))
            time.sleep(_PAUSE)
        peak = seen[root][1].peak_bytes if root in seen else 0
        seen[root] = "main process", Cost(sum(root.cpu_times()[:2]), peak)
    measurement = Measurement(root.returncode, time.monotonic() - started)
    for role, cost in seen.values():
        measurement.stages.setdefault(role, Cost()).add(cost)
    return measurement


def measure_molgraph(arguments: Sequence[str | Path], folder: Path) -> Measurement:
    measurement = measure([sys.executable, "-m", "molgraph", *arguments], folder, {})
    if measurement.status not in (0, Exit.SOME_FAILED):
        sys.exit(f"molgraph {arguments[0]} ended with status {measurement.status}.")
    return measurement


def show(title: str, stages: Mapping[str, Cost], count: int) -> None:
    show_row(title, Cost.of_all(stages.values()), count)
    for stage, cost in stages.items():
        show_row(f"  {stage}", cost, count)


def show_row(title: str, cost: Cost, count: int) -> None:
    print(f"{title:34}{cost.cpu_seconds:8.1f}{cost.cpu_seconds / count:9.4f}{cost.peak_bytes >> 20:9}", flush=True)


def _role(process: psutil.Process) -> str:
    line = " ".join(process.cmdline()[:6]) if process.name() != "raylet" else ""
    return next((role for role, marks in _ROLES.items() if any(mark in line for mark in marks)), "Ray")
