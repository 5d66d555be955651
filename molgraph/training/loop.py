"""The training loop, for any task. It is the same on a CPU, on a GPU, and in each of several workers."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import cv2
import joblib
import torch
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset

from molgraph.training.checkpoints import Checkpoint
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.task import Batch, Task

type Report = Callable[[dict[str, float], int], None]
"""Takes the means since the last report, and the steps done."""

CHECKPOINT_SECONDS = 60
_REPORTS = 50
_MOST_STEPS_UNREPORTED = 200
_WARM_UP, _DECAY = 0.05, 0.6
"""Shares of the run."""
_WEIGHT_DECAY = 0.04
_ECHO_LAG = 100
"""In new batches."""


def fit(task: Task, settings: Settings, checkpoint: Checkpoint, report: Report) -> None:
    """Goes on from the checkpoint, if there is one. Only the first worker saves and reports."""
    task.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    weights = [weight for weight in task.parameters() if weight.requires_grad]
    optimiser = _optimiser(weights)
    done, forward = checkpoint.load(task, optimiser), _compiled(task) if settings.device == "cuda" else task
    interval = min(math.ceil(settings.steps / _REPORTS), _MOST_STEPS_UNREPORTED)
    recent: list[Tensor] = []
    reported = saved = time.monotonic()
    for step, batch in enumerate(_echoed(task, settings, done), done + 1):
        rate = settings.rate * _schedule(step, settings.steps)
        optimiser.zero_grad()
        losses = forward(batch)
        terms = torch.stack(list(losses.values()))
        terms.sum().backward()
        _descend(optimiser, weights, rate)
        recent.append(terms.detach())
        if rank() or (step % interval and step < settings.steps):
            continue
        means = dict(zip(losses, torch.stack(recent).mean(0).tolist(), strict=True))  # The only wait for the GPU.
        if not math.isfinite(loss := sum(means.values())):
            raise TrainingError(f"The loss is no longer a number at step {step:,}: try a lower --rate")
        now = time.monotonic()
        if step == settings.steps or now - saved >= CHECKPOINT_SECONDS:
            checkpoint.save(task, optimiser, step)
            saved = now
        pace = len(recent) * settings.batch * settings.workers / (now - reported)
        report({"loss": loss, **means, "rate": rate, "tiles_per_second": pace}, step)
        recent, reported = [], now


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def _schedule(step: int, steps: int) -> float:
    return min(step / (_WARM_UP * steps), 1, (steps + 1 - step) / (_DECAY * steps))


def _optimiser(weights: list[nn.Parameter]) -> torch.optim.Optimizer:
    matrices = {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": _WEIGHT_DECAY}
    others = {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0}
    return torch.optim.AdamW([matrices, others], betas=(0.9, 0.98), fused=True)


def _descend(optimiser: torch.optim.Optimizer, weights: list[nn.Parameter], rate: float) -> None:
    if distributed.is_initialized():
        _average([weight.grad for weight in weights if weight.grad is not None])
    nn.utils.clip_grad_norm_(weights, 1.0)
    for group in optimiser.param_groups:
        group["lr"] = rate
    optimiser.step()


def _average(gradients: list[Tensor]) -> None:
    """All gradients go in one message. They are few, and DDP's hooks would cut the CUDA graph into pieces."""
    flat = torch.cat([gradient.flatten() for gradient in gradients]) / distributed.get_world_size()
    distributed.all_reduce(flat)
    parts = flat.split([gradient.numel() for gradient in gradients])
    torch._foreach_copy_(gradients, [part.view(own.shape) for part, own in zip(parts, gradients, strict=True)])


def _compiled(task: Task) -> Callable[[Batch], dict[str, Tensor]]:
    """The forward and the backward pass each become one CUDA graph, and so one launch."""
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    return torch.compile(task, mode="reduce-overhead", fullgraph=True, dynamic=False)


@dataclass
class _Numbered(Dataset[Batch]):
    batches: Callable[[int], Batch]

    def __getitem__(self, number: int) -> Batch:
        return self.batches(number)


def _echoed(task: Task, settings: Settings, done: int) -> Iterator[Batch]:
    """The batch of each step that is left, on the device. One comes back only after many others."""
    turns = (divmod(step, settings.echo) for step in range(done, settings.steps))
    lag = min(_ECHO_LAG, settings.steps // _REPORTS)
    numbers = [max(0, newest - lag * repeat) for newest, repeat in turns]
    uses, kept = Counter(numbers), {}
    new = iter(_batches(task, settings, [number * settings.workers + rank() for number in uses]))
    for number in numbers:
        if number not in kept:
            kept[number] = {name: tensor.to(settings.device, non_blocking=True) for name, tensor in next(new).items()}
        uses[number] -= 1
        yield kept[number] if uses[number] else kept.pop(number)


def _batches(task: Task, settings: Settings, numbers: list[int]) -> Iterable[Batch]:
    if settings.device == "cpu":  # Drawing a tile costs little beside learning from it.
        return map(task.batches, numbers)
    return DataLoader(
        _Numbered(task.batches),
        batch_size=None,
        sampler=numbers,
        num_workers=max(1, joblib.cpu_count() // max(1, min(settings.workers, torch.cuda.device_count())) - 1),
        pin_memory=True,
        multiprocessing_context="fork",  # The workers share the stored tiles, and never touch the GPU.
        worker_init_fn=_one_thread,
    )


def _one_thread(_: int) -> None:
    cv2.setNumThreads(0)
