"""Trains on several workers through Ray Train. Each runs the loop that a single process runs."""

from tempfile import TemporaryDirectory
from threading import Thread

import ray.train
from ray.train.torch import TorchTrainer
from ray.util.queue import Queue

from molgraph.pipeline.cluster import connect
from molgraph.pipeline.errors import JobError
from molgraph.training.loop import Report
from molgraph.training.run import Run
from molgraph.training.settings import Settings

_RETRIES = 2


def train_on_ray(settings: Settings, address: str | None, report: Report) -> None:
    """The settings' paths must be absolute, and the same on every node. After a failure the workers resume."""
    settings.out.parent.mkdir(parents=True, exist_ok=True)
    with (
        connect(address, with_agents=True) as may_grow,
        TemporaryDirectory(prefix=".ray-", dir=settings.out.parent) as storage,
    ):
        needed = "GPU" if settings.device == "cuda" else "CPU"
        if not may_grow and (present := ray.cluster_resources().get(needed, 0)) < settings.workers:
            raise JobError(f"{settings.workers} workers need a {needed} each, and this machine has {present:g}")
        reports = Queue()

        def relay() -> None:
            while message := reports.get():
                report(*message)

        trainer = TorchTrainer(
            lambda: _work(settings, reports),
            scaling_config=ray.train.ScalingConfig(num_workers=settings.workers, use_gpu=needed == "GPU"),
            run_config=ray.train.RunConfig(
                storage_path=storage, failure_config=ray.train.FailureConfig(max_failures=_RETRIES)
            ),
        )
        relaying = Thread(target=relay, daemon=True)
        relaying.start()
        try:
            trainer.fit()
        except ray.train.TrainingFailedError as error:
            raise JobError(f"Training failed: {str(error).strip().splitlines()[-1]}") from error
        finally:
            reports.put(None)
            relaying.join()


def _work(settings: Settings, reports: Queue) -> None:
    Run(settings).train(lambda *message: reports.put(message))
