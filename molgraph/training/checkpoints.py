"""What a run leaves in its folder: a checkpoint to go on from, and at the end a model. Each file describes itself."""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

import molgraph
from molgraph.networks import model_id
from molgraph.networks.weights import SHIPPED
from molgraph.recognise.classes import GLYPHS, UNIT, Edge, Mark, Script
from molgraph.training.ranges import ranges_of
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.task import Task

CHECKPOINT = "checkpoint.safetensors"
_UNFINISHED = "unfinished.part"
_MEANING = {
    "format": 1,
    "unit": UNIT,
    "classes": {
        "nodes": [*(mark.name for mark in Mark), *GLYPHS],
        "scripts": [script.name for script in Script],
        "edges": [edge.name for edge in Edge],
    },
}
_PLACES = {"out", "start", "molecules", "fonts", "exclude", "tiles", "features"}
"""Settings that are paths. What they hold is described by hashes, so they may move."""
_MAY_CHANGE = {"blend", "device"}


def describe(task: Task, settings: Settings) -> dict[str, Any]:
    """How some weights are made."""
    sources = sorted(Path(molgraph.__file__).parent.rglob("*.py"))
    code = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()[:12]
    recipe = {name: value for name, value in asdict(settings).items() if name not in _PLACES}
    recipe |= {"start": model_id(settings.start), "data": task.digest}
    return _MEANING | {"code": f"{molgraph.__version__}+{code}", "settings": json.loads(json.dumps(recipe))}


def read(file: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """A file's tensors and its description, which the first release's weights lack."""
    try:
        with safe_open(file, "pt") as opened:
            tensors, metadata = load_file(file), opened.metadata() or {}
    except SafetensorError as error:
        raise TrainingError(f"{file} does not hold weights: {error}") from error
    description = json.loads(metadata.get("molgraph", "{}"))
    if others := [name for name, ours in _MEANING.items() if description.get(name, ours) != ours]:
        raise TrainingError(f"{file} differs from this release in its {' and '.join(others)}")
    return tensors, description


def _write(file: Path, tensors: Mapping[str, Tensor], description: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(_UNFINISHED)
    unfinished.write_bytes(save(plain, {"molgraph": json.dumps(description)}))  # One key, as several have no order.
    unfinished.replace(file)


class Checkpoint:
    """The task's weights in full precision, the optimiser's moments, and the step."""

    def __init__(self, folder: Path, description: dict[str, Any]) -> None:
        """Refuses a folder that holds anything but this same run."""
        self.file, self.description = folder / CHECKPOINT, description
        if self.file.exists():
            ours, theirs = description["settings"], read(self.file)[1].get("settings", {})
            if changed := [name for name in theirs if name not in _MAY_CHANGE and theirs[name] != ours.get(name)]:
                raise TrainingError(f"{folder} holds a run that differs in {', '.join(changed)}: choose another --out")
        elif any(file.name != _UNFINISHED for file in folder.glob("*")):
            raise TrainingError(f"{folder} is not empty, and holds no run to resume: choose another --out")

    def save(self, task: Task, optimiser: torch.optim.Optimizer, step: int) -> None:
        state = optimiser.state_dict()["state"]
        moments = {f"optimiser.{index}.{name}": value for index in state for name, value in state[index].items()}
        _write(self.file, task.state_dict() | moments, self.description | {"step": step})

    def load(self, task: Task, optimiser: torch.optim.Optimizer) -> int:
        """Gives the steps done."""
        if not self.file.exists():
            return 0
        tensors, description = read(self.file)
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key in [key for key in tensors if key.startswith("optimiser.")]:
            (_, index, name), moment = key.split("."), tensors.pop(key)
            # The fused optimiser takes it for granted that a moment lies in memory as its weight does.
            state[int(index)][name] = torch.empty_like(weights[int(index)]).copy_(moment) if moment.ndim else moment
        task.load_state_dict(tensors)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return description["step"]


def load_model(task: Task, folder: Path | None) -> None:
    for name, network in task.files.items():
        if (file := Path(folder or SHIPPED, name)).exists():
            try:
                network.load_state_dict(read(file)[0])
            except RuntimeError as error:
                raise TrainingError(f"{file} is not for this release's networks: {error}") from error


def save_model(task: Task, settings: Settings, description: Mapping[str, Any]) -> None:
    """Writes the task's files, and copies the rest of the start's."""
    start = settings.start or SHIPPED
    for name, network in task.files.items():
        tensors = {key: tensor.cpu() for key, tensor in network.state_dict().items()}
        if settings.blend and (start / name).exists():
            before = read(start / name)[0]
            for key in [key for key in tensors if tensors[key].is_floating_point()]:
                tensors[key] = tensors[key].lerp(before[key].float(), settings.blend)
        tensors = {key: tensor.half() if tensor.ndim > 1 else tensor for key, tensor in tensors.items()}
        _write(settings.out / name, tensors, {**description, "ranges": ranges_of(name, tensors)})
    copy_model(start, settings.out, but=set(task.files))


def copy_model(source: Path, target: Path, but: set[str]) -> None:
    """A model is the files of its folder, less the checkpoint."""
    for file in source.iterdir():
        if file.is_file() and file.name not in {CHECKPOINT, _UNFINISHED, *but}:
            shutil.copyfile(file, target / file.name)
