"""Records runs in MLflow, and fetches what they kept: in ./mlflow.db, or wherever MLFLOW_TRACKING_URI points.

MLflow lives in a process of its own. Its slow import, its database set-up and its outages hold nothing up, and a run
whose owner is killed is still marked so.
"""

import json
import logging
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from molgraph.errors import MolgraphError

DEFAULT_STORE = "mlflow.db"
CLOSING_SECONDS = 60
ARTIFACT_SECONDS = 20
REGISTRY = "models:/"

_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}

logger = logging.getLogger(__name__)


class RegistryError(MolgraphError):
    pass


def redact(text: str) -> str:
    """Without the credentials and query strings of its URLs."""
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://", text))


def resolve_model(text: str | os.PathLike[str]) -> Path:
    """A folder as it is, or the cached copy of `models:/name@alias` or `models:/name/version`."""
    return _fetch("model", str(text)) if str(text).startswith(REGISTRY) else Path(text)


def fetch_file(run_id: str, name: str) -> Path:
    """The cached copy of a file that a run kept."""
    return _fetch("file", f"runs:/{run_id}/{name}")


def _fetch(kind: str, uri: str) -> Path:
    if not os.environ.get("MLFLOW_TRACKING_URI") and not Path(DEFAULT_STORE).exists():
        raise RegistryError(f"Cannot fetch {uri}: there is no {DEFAULT_STORE} here, and no MLFLOW_TRACKING_URI")
    answer, _ = _start("fetch", kind, uri, stdout=subprocess.PIPE).communicate()
    found = json.loads(answer or '{"error": "MLflow did not answer"}')
    if "error" in found:
        raise RegistryError(redact(f"Cannot fetch {uri} from {_store()}: {found['error']}"))
    return Path(found["path"])


class TrackedRun:
    """One MLflow run, which ends with the `with` block. If MLflow fails, a warning is all that comes of it."""

    def __init__(self, experiment: str, name: str, settings: Mapping[str, object]) -> None:
        parameters = {key: redact(str(value))[:500] for key, value in settings.items()}
        self._uri, self._started = _store(), time.monotonic()
        self._process = _start("record", experiment, name, json.dumps(parameters), stdout=subprocess.DEVNULL)
        assert self._process.stdin
        self._pipe = self._process.stdin

    def log(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """By default the step is the run's age in seconds."""
        step = round(time.monotonic() - self._started) if step is None else step
        self._send("metrics", [(key, float(value), int(1000 * time.time()), step) for key, value in metrics.items()])

    def keep(self, path: Path) -> None:
        """Adds a file or a folder, which must last until the run has ended."""
        self._send("keep", str(path.resolve()))

    def register(self, folder: Path, model: str) -> None:
        """Keeps a model folder, as the next version of the registry's `name` or `name@alias`."""
        self._send("register", [str(folder.resolve()), model])

    def attach(self, name: str, command: Sequence[str]) -> None:
        """Adds the file that `command` writes to its last argument, unless that fails or takes long."""
        self._send("attach", [name, command])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._send("status", "FINISHED" if kind is None else "FAILED" if issubclass(kind, Exception) else "KILLED")
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.communicate(timeout=CLOSING_SECONDS)
        finally:
            self._process.kill()
        if self._process.wait() != 0:
            logger.warning("MLflow at %s could not be used, so this run is not recorded there.", redact(self._uri))

    def _send(self, kind: str, content: object) -> None:
        with suppress(BrokenPipeError):
            self._pipe.write(json.dumps([kind, content]).encode() + b"\n")
            self._pipe.flush()


def _store() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path(DEFAULT_STORE).resolve()}"


def _start(*arguments: str, stdout: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__name__}.client", *arguments],
        env=_SETTINGS | dict(os.environ) | {"MLFLOW_TRACKING_URI": _store()},
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the owner, who then says how the run ended.
    )
