"""Layers that the locator and the reader share."""

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Conv(nn.Sequential):
    """Convolution, batch norm and ReLU."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1, relu: bool = True) -> None:
        padding = (size - stride + 1) // 2
        super().__init__(nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs))
        if relu:
            self.append(nn.ReLU(inplace=True))

    def fold(self) -> None:
        """Merges the batch norm into the convolution, for inference."""
        conv, norm = self[0], self[1]
        assert isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d)
        self[0], self[1] = fuse_conv_bn_eval(conv, norm), nn.Identity()


class Residual(nn.Module):
    def __init__(self, channels: int, inner: int | None = None) -> None:
        super().__init__()
        self.body = nn.Sequential(Conv(channels, inner or channels), Conv(inner or channels, channels, relu=False))

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.body(x))


def doubled(x: Tensor) -> Tensor:
    return nn.functional.interpolate(x, scale_factor=2.0)


def fold_batch_norm(network: nn.Module) -> None:
    for block in [module for module in network.modules() if isinstance(module, Conv)]:
        block.fold()
