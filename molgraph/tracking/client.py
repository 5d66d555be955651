"""The process in which MLflow lives. It records one run, or fetches one model or file."""

import gc
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from platformdirs import user_cache_path

from molgraph.tracking import ARTIFACT_SECONDS, REGISTRY

_UNUSED = ("pandas", "polars", "pyarrow", "scipy", "IPython")
"""MLflow would import these only to know their types."""


def _import_mlflow() -> Any:
    gc.disable()  # Saves a quarter of the import.
    sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
    import mlflow

    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    return mlflow


class _Recorder:
    """Whatever could not be sent is tried again, so one success makes up for any outage."""

    def __init__(self, experiment: str, name: str, parameters: str) -> None:
        self.mlflow, self.experiment, self.name = _import_mlflow(), experiment, name
        self.unsent: list[Callable[[], object]] = [partial(self.mlflow.log_params, json.loads(parameters))]
        self.metrics: list[Any] = []
        self.attaching: list[Thread] = []
        self.status = "KILLED"

    def take(self, kind: str, content: Any) -> None:
        match kind:
            case "metrics":
                self.metrics += [self.mlflow.entities.Metric(*metric) for metric in content]
            case "keep":
                self.unsent.append(partial(self.mlflow.log_artifact, content))
            case "register":
                self.unsent.append(partial(self._register, *content))
            case "attach":
                self.attaching.append(Thread(target=self._attach, args=content))
                self.unsent.append(self.attaching[-1].start)
            case "status":
                self.status = content

    def send(self) -> None:
        if not self.mlflow.active_run():
            self.mlflow.set_experiment(self.experiment)
            self.run = self.mlflow.start_run(run_name=self.name).info
        self.mlflow.MlflowClient().log_batch(self.run.run_id, self.metrics)
        self.metrics = []
        while self.unsent:
            self.unsent[0]()
            del self.unsent[0]

    def end(self) -> None:
        self.send()
        self.mlflow.end_run(self.status)
        for thread in self.attaching if self.status == "FINISHED" else ():
            thread.join(ARTIFACT_SECONDS + 5)

    def _register(self, folder: str, model: str) -> None:
        (name, _, alias), client = model.partition("@"), self.mlflow.MlflowClient()
        self.mlflow.log_artifacts(folder, "model")
        with suppress(self.mlflow.MlflowException):  # It is there already.
            client.create_registered_model(name)
        version = client.create_model_version(name, f"{self.run.artifact_uri}/model", self.run.run_id)
        if alias:
            client.set_registered_model_alias(name, alias, version.version)

    def _attach(self, name: str, command: list[str]) -> None:
        with suppress(Exception), TemporaryDirectory() as folder:
            subprocess.run([*command, f"{folder}/{name}"], timeout=ARTIFACT_SECONDS, check=True)
            self.mlflow.log_artifact(f"{folder}/{name}", run_id=self.run.run_id)


def record(*arguments: str) -> None:
    lines: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        """Keeps the pipe empty, so that the run's owner never waits for MLflow."""
        for line in sys.stdin:
            lines.put(line)
        lines.put("")

    Thread(target=listen, daemon=True).start()
    recorder = _Recorder(*arguments)
    while True:
        if lines.empty():
            with suppress(Exception):
                recorder.send()
        if not (line := lines.get()).endswith("\n"):
            return recorder.end()
        recorder.take(*json.loads(line))


def fetch(kind: str, uri: str) -> None:
    try:
        mlflow = _import_mlflow()
        answer = {"path": str(_cached(mlflow, _source(mlflow, uri) if kind == "model" else uri))}
    except Exception as error:
        answer = {"error": str(error)}
    os.write(sys.stdout.fileno(), json.dumps(answer).encode())


def _source(mlflow: Any, uri: str) -> str:
    """Where a model's files are. An alias may move, so the registry is asked every time."""
    model, client = uri.removeprefix(REGISTRY), mlflow.MlflowClient()
    (name, _, alias), (plain, _, number) = model.partition("@"), model.partition("/")
    if not alias and not number:
        raise ValueError(f"name an alias or a version, as in {uri}@champion or {uri}/1")
    version = client.get_model_version_by_alias(name, alias) if alias else client.get_model_version(plain, number)
    return client.get_model_version_download_uri(version.name, version.version)


def _cached(mlflow: Any, source: str) -> Path:
    """A source has its run's id in it, and so never changes."""
    path = user_cache_path("molgraph") / "mlflow" / hashlib.sha256(source.encode()).hexdigest()[:16] / Path(source).name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as scratch:
            fetched = Path(mlflow.artifacts.download_artifacts(source, dst_path=f"{scratch}/fetched"))
            with suppress(OSError):  # Another process was quicker.
                fetched.rename(path)
    return path


if __name__ == "__main__":
    commands: dict[str, Callable[..., None]] = {"record": record, "fetch": fetch}
    commands[sys.argv[1]](*sys.argv[2:])
    os._exit(0)  # Unloading MLflow takes longer than all that was sent.
