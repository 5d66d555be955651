"""Trains the scout alone, to give the backbone's features and heatmap and to sway the GNN alike. That suits a CPU."""

import torch
from torch import Tensor, nn

from molgraph.networks import weights
from molgraph.networks.backbone import SCOUT, STRIDE, Backbone
from molgraph.networks.blocks import fold_batch_norm
from molgraph.networks.model import Model
from molgraph.synthetic.tiles import Tile
from molgraph.training.graphs import sampled
from molgraph.training.reader import ReaderBatches
from molgraph.training.settings import Settings
from molgraph.training.supply import IGNORED, Supply
from molgraph.training.task import Batch, Losses, Task, as_input, fast_convolutions

_WINDOW = (128, 192)
"""Of a tile, around one of its keypoints. Blank paper costs as much to learn from as ink."""
_TEMPERATURE = 2
_PAPER = 0.03
"""How much the features count away from ink, where the GNN seldom looks."""


class ScoutTask(Task):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        supply = Supply(Tile, settings)
        self.batches, self.digest = ReaderBatches(supply, settings.device == "cuda", _WINDOW), supply.digest
        self.teacher, self.scout = Model().requires_grad_(False), Backbone(SCOUT)
        self.teacher.load_state_dict({name: torch.as_tensor(w) for name, w in weights.read(settings.start).items()})
        self.files = {weights.SCOUT: self.scout}
        fold_batch_norm(self.teacher.backbone)
        self.scout.train(settings.renews_statistics)

    def forward(self, batch: Batch) -> Losses:
        ink = as_input(batch["ink"])
        with fast_convolutions(ink):
            (features, heat), (wanted, wanted_heat) = self.scout(ink), self.teacher.backbone(ink)
        near_ink = (nn.functional.max_pool2d(ink, 3 * STRIDE, STRIDE, STRIDE) > 0.2) + _PAPER
        keypoints = (batch["nodes"] != IGNORED).sum().clamp(min=1)
        nodes, scripts, edges = map(
            _divergence, self._logits(features, batch), self._logits(wanted, batch), strict=True
        )
        return {
            "features": 2 * ((features - wanted) ** 2 * near_ink).sum() / (wanted**2 * near_ink).sum(),
            "heat": 2 * ((heat.sigmoid() - wanted_heat.sigmoid()) ** 2).sum() / keypoints,
            "nodes": ((nodes + 0.3 * scripts) * (batch["nodes"] != IGNORED)).sum() / keypoints,
            "edges": (edges * (batch["edges"] != IGNORED)).sum() / keypoints,
        }

    def _logits(self, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        gnn = self.teacher.classifier
        return gnn.logits(*sampled(gnn, features, batch), batch["pairs"].t())


def _divergence(logits: Tensor, wanted: Tensor) -> Tensor:
    ours, theirs = ((scores / _TEMPERATURE).log_softmax(1) for scores in (logits, wanted))
    return (theirs.exp() * (theirs - ours)).sum(1)
