"""The reader's convolutions: one pass gives the keypoint heatmap and the features that the GNN looks at."""

from torch import Tensor, nn

from molgraph.networks.blocks import Conv, Residual, doubled

FEATURES = 96
STRIDE = 4


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.s4 = nn.Sequential(Conv(1, 24, 6, 2), Conv(24, 64, 4, 2), Residual(64))
        self.s8 = nn.Sequential(Conv(64, 112, 3, 2), Residual(112), Residual(112))
        self.s16 = nn.Sequential(Conv(112, 176, 3, 2), Residual(176), Residual(176))
        self.from16, self.up8 = Conv(176, 112, 1), Conv(112, 112)
        self.from8, self.up4 = Conv(112, 64, 1), Conv(64, FEATURES)
        self.heat = nn.Sequential(
            nn.Conv2d(FEATURES, 48, 1), nn.ReLU(inplace=True), nn.Conv2d(48, 4, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """From ink (0 to 1, sides a multiple of 16) to stride-4 features and stride-2 keypoint logits."""
        x4 = self.s4(ink)
        x8 = self.s8(x4)
        x8 = self.up8(x8 + doubled(self.from16(self.s16(x8))))
        features = self.up4(x4 + doubled(self.from8(x8)))
        return features, self.heat(features)[:, 0]
