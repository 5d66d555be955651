"""The locator: where on a shrunken page the structures are, and at what scale they are drawn."""

from torch import Tensor, nn

from molgraph.networks.blocks import Conv, Residual, doubled

FEATURES = 48
_USUAL_LOG_UNIT = 2.7


class Locator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.s4 = nn.Sequential(Conv(1, 16, 4, 2), Conv(16, 24, 4, 2))
        self.s8 = nn.Sequential(Conv(24, 48, 3, 2), Residual(48))
        self.s16 = nn.Sequential(Conv(48, 64, 3, 2), Residual(64))
        self.s32 = nn.Sequential(Conv(64, 96, 3, 2), Residual(96), Residual(96))
        self.from32, self.up16 = Conv(96, 64, 1), Conv(64, 64)
        self.from16, self.up8 = Conv(64, 48, 1), Conv(48, FEATURES)
        self.head = nn.Sequential(nn.Conv2d(FEATURES, 8, 1), nn.PixelShuffle(2))

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """From ink (0 to 1, sides a multiple of 32) to two stride-4 maps: the logit of 'inside', and the log unit."""
        return self.maps(self.features(ink))

    def features(self, ink: Tensor) -> Tensor:
        """At stride 8."""
        x8 = self.s8(self.s4(ink))
        x16 = self.s16(x8)
        x16 = self.up16(x16 + doubled(self.from32(self.s32(x16))))
        return self.up8(x8 + doubled(self.from16(x16)))

    def maps(self, features: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.head(features).float()
        return maps[:, 0], maps[:, 1] + _USUAL_LOG_UNIT
