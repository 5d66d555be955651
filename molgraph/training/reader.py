"""Trains the whole reader: backbone, scout and GNN."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from molgraph.networks import weights
from molgraph.networks.backbone import FEATURES, SCOUT, Backbone
from molgraph.networks.gnn import GraphClassifier
from molgraph.pixels import Ink
from molgraph.recognise.classes import NODE_CLASSES, Mark
from molgraph.recognise.supergraph import Floats
from molgraph.synthetic.tiles import TILE_SHAPE, Tile
from molgraph.training.graphs import Graph, graph_losses, join, sampled
from molgraph.training.settings import Settings
from molgraph.training.supply import IGNORED, Supply
from molgraph.training.task import Batch, Losses, Task, as_input, class_loss, fast_convolutions, start_silent

_JITTER = 0.55
"""How far from its true place a keypoint is found, in pixels."""
_RIM = 5
"""Cells at a heatmap's edge, where a keypoint may be out of sight."""
_SCOUT_SHARE, _IMITATION = 0.6, 0.2


class ReaderTask(Task):
    """The scout learns the same answers through the same GNN, and is drawn towards the backbone's features."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        supply = Supply(Tile, settings)
        self.batches, self.digest = ReaderBatches(supply, padded=settings.device == "cuda"), supply.digest
        self.backbone, self.classifier, self.captions = Backbone(), GraphClassifier(), _CaptionHeads()
        self.scout, self.layers = Backbone(SCOUT), settings.layers
        for network in (self.backbone, self.scout):
            start_silent(network.heat[2])
            network.train(settings.renews_statistics)
        reader = nn.ModuleDict({"backbone": self.backbone, "classifier": self.classifier})
        self.files = {weights.READER: reader, weights.SCOUT: self.scout, "reader-heads.safetensors": self.captions}

    def prepare(self) -> None:
        self.classifier.keep_layers(self.layers)

    def forward(self, batch: Batch) -> Losses:
        ink = as_input(batch["ink"])
        with fast_convolutions(ink):
            (features, heat), (scout_features, scout_heat) = self.backbone(ink), self.scout(ink)
            caption_heat = self.captions.heat(features)[:, 0]
        losses, at_nodes = self._reading_losses(features, heat, batch)
        scout_losses, _ = self._reading_losses(scout_features, scout_heat, batch)
        return losses | {
            **{f"scout_{name}": _SCOUT_SHARE * loss for name, loss in scout_losses.items()},
            "scout_features": _IMITATION * _difference(scout_features, features.detach()),
            "caption_heat": 0.1 * _heat_loss(caption_heat, batch["caption_heat"]),
            "caption_glyphs": 0.1 * class_loss(self.captions.glyphs(at_nodes), batch["caption_glyphs"]),
        }

    def _reading_losses(self, features: Tensor, heat: Tensor, batch: Batch) -> tuple[Losses, Tensor]:
        """Also gives the features at the nodes."""
        at_nodes, along_edges = sampled(self.classifier, features, batch)
        losses = graph_losses(self.classifier, at_nodes, along_edges, batch)
        return losses | {"heat": _heat_loss(heat, batch["heat"])}, at_nodes


class _CaptionHeads(nn.Module):
    """Find and read the glyphs that are no part of a molecule. Inference does not use them."""

    def __init__(self) -> None:
        super().__init__()
        self.heat = Backbone().heat
        start_silent(self.heat.get_submodule("2"))
        self.glyphs = nn.Sequential(nn.Linear(FEATURES, 128), nn.ReLU(), nn.Linear(128, NODE_CLASSES))


def _difference(features: Tensor, wanted: Tensor) -> Tensor:
    return (features - wanted).float().square().mean() / wanted.float().square().mean()


def _heat_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Cross entropy that passes over what is already right, for each keypoint."""
    logits, target = (maps[:, _RIM:-_RIM, _RIM:-_RIM].float() for maps in (logits, target))
    target = target / 255
    entropy = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return (entropy * (logits.sigmoid() - target) ** 2).sum() / (target.sum() / (2 * np.pi)).clamp(min=len(target))


@dataclass
class ReaderBatches:
    supply: Supply[Tile]
    padded: bool
    window: tuple[int, int] | None = None
    """The shape that each tile is cut down to."""

    def __call__(self, number: int) -> Batch:
        picks, random = self.supply.picks(number), self.supply.random(1, number)
        tiles = [
            _varied(self.supply.tile(pick), random) if pick.is_stored else self.supply.tile(pick) for pick in picks
        ]
        if self.window:
            tiles = [_around_a_keypoint(tile, self.window, random) for tile in tiles]
        images = {
            "ink": [self.supply.lit(tile.ink, random) for tile in tiles],
            "heat": [_heatmap(tile.xy[tile.nodes != Mark.NONE], tile.ink) for tile in tiles],
            "caption_heat": [_heatmap(tile.caption_xy, tile.ink) for tile in tiles],
        }
        graphs = [_graph(tile, place, random) for place, tile in enumerate(tiles)]
        return join(graphs, self.padded) | {name: torch.from_numpy(np.stack(own)) for name, own in images.items()}


def _varied(tile: Tile, random: np.random.Generator) -> Tile:
    """Stored tiles are few, and would otherwise be learnt by heart."""
    matrix = cv2.getRotationMatrix2D(np.array(TILE_SHAPE[::-1]) / 2, random.normal(0, 1.5), random.lognormal(0, 0.08))
    matrix[:, 2] += random.normal(0, 12, 2)
    return tile.warped(matrix)


def _around_a_keypoint(tile: Tile, shape: tuple[int, int], random: np.random.Generator) -> Tile:
    size = np.array(shape[::-1])
    corner = (random.choice(tile.xy) if len(tile.xy) else size) - size * random.uniform(0.3, 0.7, 2)
    return tile.warped(np.column_stack([np.eye(2), -corner.round()]), shape)


def _graph(tile: Tile, place: int, random: np.random.Generator) -> Graph:
    """The glyphs of captions come along as nodes with no edges, so that they are sampled with the rest."""
    graph, unknown = Graph.of(tile), np.full(len(tile.caption_xy), IGNORED)
    xy = np.concatenate([tile.xy, tile.caption_xy])
    nodes = {
        "xy": random.normal(xy + np.array([0, place * len(tile.ink)]), _JITTER).astype(np.float32),
        "nodes": np.concatenate([tile.nodes, unknown]),
        "scripts": np.concatenate([tile.scripts, unknown]),
        "caption_glyphs": np.concatenate([np.full(len(tile.xy), IGNORED), tile.caption_glyphs]),
    }
    return graph._replace(nodes=nodes)


def _heatmap(xy: Floats, ink: Ink) -> np.ndarray:
    """A bell around each keypoint, one cell of two pixels wide and 255 high."""
    shape, centres = (len(ink) // 2, ink.shape[1] // 2), xy[:, :, None] / 2 - 0.5
    cells = np.rint(centres).astype(int) + np.arange(-3, 4)
    bells = np.exp(-((cells - centres) ** 2) / 2).astype(np.float32)
    rows, columns = cells[:, 1, :, None].clip(0, shape[0] - 1), cells[:, 0, None].clip(0, shape[1] - 1)
    heat = np.zeros(shape, np.uint8)
    levels = np.rint(255 * bells[:, 1, :, None] * bells[:, 0, None]).astype(np.uint8)
    np.maximum.at(heat.ravel(), (rows * shape[1] + columns).ravel(), levels.ravel())
    return heat
