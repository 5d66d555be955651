"""A training run, from its settings to a model folder and its record in MLflow."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from molgraph.tracking import TrackedRun
from molgraph.training.checkpoints import Checkpoint, copy_model, describe, load_model, save_model
from molgraph.training.gnn import GnnTask
from molgraph.training.locator import LocatorTask
from molgraph.training.loop import Report, fit, rank
from molgraph.training.reader import ReaderTask
from molgraph.training.scout import ScoutTask
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.speller import SpellerTask
from molgraph.training.task import Task

TASKS: dict[str, Callable[[Settings], Task]] = {
    "reader": ReaderTask,
    "gnn": GnnTask,
    "scout": ScoutTask,
    "locator": LocatorTask,
    "speller": SpellerTask,
}


class Run:
    """Making one checks its inputs and its folder, and writes nothing."""

    def __init__(self, settings: Settings) -> None:
        if settings.from_scratch and settings.blend:
            raise TrainingError("A run from scratch has no start to blend with")
        torch.manual_seed(settings.seed)  # Every worker begins with the same weights.
        self.settings, self.task = settings, TASKS[settings.task](settings)
        self.description = describe(self.task, settings)
        self.checkpoint = Checkpoint(settings.out, self.description)
        if not settings.from_scratch:
            load_model(self.task, settings.start)
        self.task.prepare()

    def train(self, report: Report) -> None:
        """Alone, or as one of the workers of a torch process group."""
        if self.settings.device == "cuda" and not torch.cuda.is_available():
            raise TrainingError("torch can use no GPU here: install its CUDA build, or choose the device cpu")
        fit(self.task, self.settings, self.checkpoint, report)
        if rank() == 0:
            save_model(self.task, self.settings, self.description)

    @contextmanager
    def tracked(self, experiment: str, register: str | None = None) -> Iterator[TrackedRun]:
        """Records the settings, and the model if the block ends well. `register` is its name in the registry."""
        parameters = self.description["settings"] | {"code": self.description["code"], "out": self.settings.out}
        with TemporaryDirectory() as scratch, TrackedRun(experiment, self.settings.out.name, parameters) as run:
            yield run
            (model := Path(scratch, "model")).mkdir()
            copy_model(self.settings.out, model, but=set())
            run.register(model, register) if register else run.keep(model)
