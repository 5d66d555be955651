"""Trains the locator."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from molgraph.networks.locator import FEATURES, Locator
from molgraph.synthetic.tiles import PageTile
from molgraph.training.settings import Settings
from molgraph.training.supply import IGNORED, Supply
from molgraph.training.task import Batch, Losses, Task, as_input, class_loss, fast_convolutions, start_silent

_MASKS = ("arrows", "pluses", "captions")


class LocatorTask(Task):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        supply = Supply(PageTile, settings)
        self.batches, self.digest = _PageBatches(supply), supply.digest
        self.locator, self.heads = Locator().train(settings.renews_statistics), _PageHeads()
        self.files = {"locator.safetensors": self.locator, "locator-heads.safetensors": self.heads}

    def forward(self, batch: Batch) -> Losses:
        with fast_convolutions(batch["ink"]):
            features = self.locator.features(as_input(batch["ink"]))
        features = features.float()
        (inside, log_unit), known = self.locator.maps(features), batch["log_unit"] > 0
        masks = zip(_MASKS, self.heads.masks(features).unbind(1), strict=True)
        is_drawn = (batch["turns"] != IGNORED)[:, None, None].float()  # Of a real page only the structures are known.
        return {
            "inside": 4 * binary_cross_entropy_with_logits(inside, batch["inside"] / 255),
            "log_unit": ((log_unit - batch["log_unit"]).abs() * known).sum() / known.sum().clamp(min=1),
            **{name: binary_cross_entropy_with_logits(logits, batch[name] / 255, is_drawn) for name, logits in masks},
            "turns": 0.05 * class_loss(self.heads.turns(features).mean((2, 3)), batch["turns"]),
        }


class _PageHeads(nn.Module):
    """Mark arrows, plus signs and captions, and vote on which way is up. Inference does not use them."""

    def __init__(self) -> None:
        super().__init__()
        self.masks = nn.Sequential(start_silent(nn.Conv2d(FEATURES, 4 * len(_MASKS), 3, padding=1)), nn.PixelShuffle(2))
        self.turns = nn.Conv2d(FEATURES, 4, 1)


@dataclass
class _PageBatches:
    supply: Supply[PageTile]

    def __call__(self, number: int) -> Batch:
        tiles, random = [self.supply.tile(pick) for pick in self.supply.picks(number)], self.supply.random(1, number)
        rows = [vars(tile) | {"ink": self.supply.lit(tile.ink, random)} for tile in tiles]
        return {name: torch.from_numpy(np.stack([row[name] for row in rows])) for name in rows[0]}
