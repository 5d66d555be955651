"""Records runs in MLflow: in ./mlflow.db, or wherever MLFLOW_TRACKING_URI points.

MLflow lives in a process of its own. Its slow import, its database set-up and its outages hold nothing up, and a run
whose owner is killed is still marked so.
"""

import gc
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
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Self

DEFAULT_STORE = "mlflow.db"
CLOSING_SECONDS = 60
ARTIFACT_SECONDS = 20

_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}

logger = logging.getLogger(__name__)


def redact(text: str) -> str:
    """Without the credentials and query strings of its URLs."""
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://", text))


class TrackedRun:
    """One MLflow run, which ends with the `with` block. If MLflow fails, a warning is all that comes of it."""

    def __init__(self, experiment: str, name: str, settings: Mapping[str, object]) -> None:
        self._uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path(DEFAULT_STORE).resolve()}"
        parameters = {key: redact(str(value))[:500] for key, value in settings.items()}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, experiment, name, json.dumps(parameters)],
            env=_SETTINGS | dict(os.environ) | {"MLFLOW_TRACKING_URI": self._uri},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the owner, who then says how the run ended.
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        os.set_blocking(self._pipe.fileno(), False)

    def log(self, metrics: Mapping[str, float]) -> None:
        self._send({"metrics": metrics})

    def attach(self, name: str, command: Sequence[str]) -> None:
        """Adds the file that `command` writes to its last argument, unless that fails or takes long."""
        self._send({"artifact": [name, command]})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._send({"status": "FINISHED" if kind is None else "FAILED" if issubclass(kind, Exception) else "KILLED"})
        self._pipe.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(CLOSING_SECONDS)
        finally:
            self._process.kill()
        if self._process.wait() != 0:
            logger.warning("MLflow at %s could not be used, so this run is not recorded there.", redact(self._uri))

    def _send(self, message: Mapping[str, object]) -> None:
        with suppress(BlockingIOError, BrokenPipeError):
            os.write(self._pipe.fileno(), json.dumps(message).encode() + b"\n")


def _record(experiment: str, name: str, parameters: dict[str, str]) -> None:
    """Runs in MLflow's process. Every attempt sends all that is known, so one success makes up for any outage."""
    gc.disable()  # Saves a quarter of the import.
    import mlflow

    gc.freeze()
    gc.enable()
    state: dict[str, Any] = {"metrics": {}, "status": "KILLED"}

    def send(step: int) -> None:
        if not mlflow.active_run():
            mlflow.set_experiment(experiment)
            mlflow.start_run(run_name=name)
        mlflow.log_params(parameters)
        mlflow.log_metrics(state["metrics"], step)

    def attach(run_id: str, name: str, command: list[str]) -> None:
        with suppress(Exception), TemporaryDirectory() as folder:
            subprocess.run([*command, f"{folder}/{name}"], timeout=ARTIFACT_SECONDS, check=True)
            mlflow.log_artifact(f"{folder}/{name}", run_id=run_id)

    started, attaching = time.monotonic(), None
    with suppress(Exception):
        send(0)
    for line in sys.stdin:
        message = json.loads(line)
        state |= message
        with suppress(Exception):
            if "metrics" in message:
                send(round(time.monotonic() - started))
            if "artifact" in message:
                attaching = Thread(target=attach, args=[mlflow.active_run().info.run_id, *message["artifact"]])
                attaching.start()
    send(round(time.monotonic() - started))
    mlflow.end_run(state["status"])
    if attaching and state["status"] == "FINISHED":
        attaching.join(ARTIFACT_SECONDS + 5)


if __name__ == "__main__":
    _record(sys.argv[1], sys.argv[2], json.loads(sys.argv[3]))
    os._exit(0)  # Unloading MLflow takes longer than all that was sent.
