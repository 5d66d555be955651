"""The networks as inference uses them: bytes of ink in, probabilities out. Both engines run these three steps."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from molgraph.networks.backbone import FULL, Backbone, Widths
from molgraph.networks.gnn import GraphClassifier
from molgraph.networks.locator import Locator


class Model(nn.Module):
    """Its parameters have the names that `weights.read` gives them."""

    def __init__(self, widths: Widths = FULL) -> None:
        super().__init__()
        self.locator, self.backbone, self.classifier = Locator(), Backbone(widths), GraphClassifier()
        self.eval()

    def locate(self, ink: Tensor) -> Tensor:
        """For each image two maps: the chance of 'inside a structure', and the log unit."""
        logits, log_units = self.locator(_as_input(ink, self.locator))
        return torch.stack([logits.sigmoid(), log_units], 1)

    def look(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        features, logits = self.backbone(_as_input(ink, self.backbone))
        return features, logits.float().sigmoid()

    def classify(self, graphs: Data) -> list[Tensor]:
        return [logits.softmax(1) for logits in self.classifier(graphs)]


def _as_input(ink: Tensor, network: nn.Module) -> Tensor:
    return ink[:, None].to(next(network.parameters()).dtype) / 255
