"""Narrows a backbone: keeps the channels that say most, and refits each layer by least squares.

The method is that of He, Zhang and Sun (ICCV 2017). It gives distillation a start that needs few steps.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from molgraph.networks.backbone import SCOUT, Backbone
from molgraph.networks.blocks import Conv, Residual, doubled

_RIDGE = 1e-4


@torch.no_grad()
def pruned(teacher: Backbone, ink: Tensor) -> Backbone:
    """`ink` is a batch of typical pictures, as the backbone takes them."""
    scout = Backbone(SCOUT).eval()
    x, y, stages = ink, ink, []
    x, y, _ = _layer(teacher.s4[0], scout.s4[0], x, y)
    for full, narrow in zip(_stages(teacher), _stages(scout), strict=True):
        kept = _telling(torch.cat(list(_trunk(full, x))), _conv(narrow[0]).out_channels)
        x, y, _ = _layer(full[0], narrow[0], x, y, kept)
        for block, copy in zip(full[1:], narrow[1:], strict=True):
            assert isinstance(block, Residual) and isinstance(copy, Residual)
            inner_x, inner_y, _ = _layer(block.body[0], copy.body[0], x, y)
            _fit(copy.body[1], inner_y, (x + block.body[1](inner_x))[:, kept] - y)
            x, y = block(x), copy(y)
        stages.append((x, y, kept))
    for (skip_x, skip_y, kept), names in zip(stages[1::-1], (("from16", "up8"), ("from8", "up4")), strict=True):
        across, up = ([network.get_submodule(name) for network in (teacher, scout)] for name in names)
        x, y, _ = _layer(across[0], across[1], x, y, kept)
        x, y, _ = _layer(up[0], up[1], skip_x + doubled(x), skip_y + doubled(y))
    x, y, _ = _layer(teacher.heat[0], scout.heat[0], x, y)
    _fit(scout.heat[2], y, teacher.heat[2](x))
    return scout


def _stages(backbone: Backbone) -> list[list[nn.Module]]:
    """Each is a convolution that halves the size, and then residual blocks."""
    return [list(backbone.s4)[1:], list(backbone.s8), list(backbone.s16)]


def _trunk(stage: list[nn.Module], x: Tensor) -> Iterator[Tensor]:
    for block in stage:
        yield (x := block(x))


def _layer(full: nn.Module, narrow: nn.Module, x: Tensor, y: Tensor, kept: Tensor | None = None) -> tuple[Tensor, ...]:
    """Fits one layer, given what each network feeds it. Returns what each then gives, and the channels kept."""
    linear = full[1](full[0](x)) if isinstance(full, Conv) else full(x)
    if kept is None:
        kept = _telling(linear.relu(), _conv(narrow).out_channels)
    _fit(narrow, y, linear[:, kept])
    return linear.relu(), narrow(y).relu(), kept


def _conv(layer: nn.Module) -> nn.Conv2d:
    return next(module for module in layer.modules() if isinstance(module, nn.Conv2d))


def _telling(maps: Tensor, count: int) -> Tensor:
    """Greedily, the channels from which all the others can best be told."""
    left = torch.cov(maps.transpose(0, 1).flatten(1)).double()
    kept: list[int] = []
    for _ in range(count):
        gains = left.square().sum(0) / left.diag().clamp(min=1e-9)
        gains[kept] = -1
        kept.append(best := int(gains.argmax()))
        left = left - left[:, best, None] * left[best] / left[best, best].clamp(min=1e-9)
    return torch.tensor(sorted(kept))


def _fit(layer: nn.Module, inputs: Tensor, target: Tensor) -> None:
    conv, gram, moments = _conv(layer), torch.tensor(0.0).double(), torch.tensor(0.0).double()
    for image, wanted in zip(inputs, target, strict=True):
        patches = nn.functional.unfold(image, conv.kernel_size, padding=conv.padding[0], stride=conv.stride)  # type: ignore[arg-type]
        patches = nn.functional.pad(patches, (0, 0, 0, 1), value=1)
        gram, moments = gram + patches @ patches.T, moments + patches @ wanted.flatten(1).T
    solution = torch.linalg.solve(gram + _RIDGE * gram.diag().mean() * torch.eye(len(gram)), moments).float()
    conv.weight.copy_(solution[:-1].T.reshape(conv.weight.shape))
    (layer[1] if isinstance(layer, Conv) else conv).get_parameter("bias").copy_(solution[-1])
