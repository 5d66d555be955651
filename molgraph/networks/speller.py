"""The speller: convolutions over one line of text, which are trained by CTC (Graves et al., 2006)."""

import torch
from torch import Tensor, nn

from molgraph.networks.blocks import Conv
from molgraph.text.spelling import ALPHABET, FRAME, HEIGHT

_WIDTH = 128
DILATIONS = (1, 2, 4, 1)
_RIM = 2
"""Frames of paper at each end, so that a line alone looks as it does among others."""


class Speller(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.columns = nn.Sequential(
            Conv(1, 24, 4, 2),
            _normed(nn.Conv2d(24, 48, (4, 3), (2, 1), 1, bias=False)),
            _normed(nn.Conv2d(48, 64, (4, 3), (2, 1), 1, bias=False)),
            _normed(nn.Conv2d(64, _WIDTH, (HEIGHT // 8, 1), bias=False)),
        )
        self.context = nn.ModuleList(
            _normed(nn.Conv2d(_WIDTH, _WIDTH, (1, 3), 1, (0, step), (1, step), bias=False)) for step in DILATIONS
        )
        self.head = nn.Conv2d(_WIDTH, len(ALPHABET), 1)

    def forward(self, ink: Tensor, is_line: Tensor | None = None) -> Tensor:
        """From bytes (height, width) to logits (frames, alphabet). Several lines need the frames between marked."""
        paper = nn.functional.pad(ink[None, None].float() / 255, (_RIM * FRAME,) * 2)
        x = self.columns(paper.contiguous(memory_format=torch.channels_last))[..., _RIM:-_RIM]
        for layer in self.context:
            x = x + layer(x if is_line is None else x * is_line)
        return self.head(x)[0, :, 0].t()


def _normed(conv: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU(inplace=True))
