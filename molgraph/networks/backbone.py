"""The reader's convolutions: one pass gives the keypoint heatmap and the features that the GNN looks at."""

from typing import NamedTuple

from torch import Tensor, nn

from molgraph.networks.blocks import Conv, Residual, doubled

FEATURES = 96
STRIDE = 4


class Widths(NamedTuple):
    """Channels: at each stride, within the residual blocks there, and on the way back up."""

    stem: int
    trunk: tuple[int, int, int]
    inner: tuple[int, int, int]
    merged: int
    heat: int


FULL = Widths(24, (64, 112, 176), (64, 112, 176), 112, 48)
SCOUT = Widths(16, (48, 80, 96), (32, 48, 64), 48, 16)
"""A narrower copy that takes the first look on a CPU. It imitates the full one's features, so they share a GNN."""


class Backbone(nn.Module):
    def __init__(self, widths: Widths = FULL) -> None:
        super().__init__()
        stem, (c4, c8, c16), (i4, i8, i16), merged, heat = widths
        self.s4 = nn.Sequential(Conv(1, stem, 6, 2), Conv(stem, c4, 4, 2), Residual(c4, i4))
        self.s8 = nn.Sequential(Conv(c4, c8, 3, 2), Residual(c8, i8), Residual(c8, i8))
        self.s16 = nn.Sequential(Conv(c8, c16, 3, 2), Residual(c16, i16), Residual(c16, i16))
        self.from16, self.up8 = Conv(c16, c8, 1), Conv(c8, merged)
        self.from8, self.up4 = Conv(merged, c4, 1), Conv(c4, FEATURES)
        self.heat = nn.Sequential(
            nn.Conv2d(FEATURES, heat, 1), nn.ReLU(inplace=True), nn.Conv2d(heat, 4, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """From ink (0 to 1, sides a multiple of 16) to stride-4 features and stride-2 keypoint logits."""
        x4 = self.s4(ink)
        x8 = self.s8(x4)
        x8 = self.up8(x8 + doubled(self.from16(self.s16(x8))))
        features = self.up4(x4 + doubled(self.from8(x8)))
        return features, self.heat(features)[:, 0]
