"""What the training loop needs to know of something that is learnt."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from molgraph.training.supply import IGNORED

type Batch = dict[str, Tensor]
type Losses = dict[str, Tensor]

_CPU_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


class Task(nn.Module):
    """Networks, their batches and their losses.

    A batch depends on its number alone and `forward` draws nothing at random, so a run resumes exactly. For a GPU all
    batches have one shape and `forward` reads no value back, so it can be replayed as a CUDA graph.
    """

    batches: Callable[[int], Batch]
    """Other processes may call it."""
    digest: str
    """A hash of all that the batches are made from."""
    files: dict[str, nn.Module]
    """What goes in each file of the model folder. One that the start lacks begins afresh."""

    def prepare(self) -> None:
        """Called once the start's weights are in place."""

    def forward(self, batch: Batch) -> Losses:
        """The terms whose sum is minimised."""
        raise NotImplementedError


def as_input(ink: Tensor) -> Tensor:
    return (ink[:, None] / 255).contiguous(memory_format=torch.channels_last)


def fast_convolutions(ink: Tensor) -> torch.autocast:
    """In bfloat16 wherever that has instructions of its own."""
    return torch.autocast(ink.device.type, torch.bfloat16, enabled=ink.is_cuda or _CPU_HAS_BFLOAT16)


def start_silent(layer: nn.Module) -> nn.Module:
    """A new head marks nothing at first. At random, its gradients would swamp what the network already knows."""
    nn.init.zeros_(layer.get_parameter("weight"))
    nn.init.constant_(layer.get_parameter("bias"), -4)
    return layer


def class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """The mean cross entropy of the known answers, and 0 if there are none."""
    total = nn.functional.cross_entropy(logits, classes, ignore_index=IGNORED, reduction="sum")
    return total / (classes != IGNORED).sum().clamp(min=1)
