"""Trains the GNN alone. The backbone looks at each tile only once, which brings training within a CPU's reach."""

import hashlib
from dataclasses import replace
from uuid import uuid4

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from torch import nn

from molgraph.networks import model_id
from molgraph.networks.backbone import Backbone
from molgraph.networks.gnn import GraphClassifier
from molgraph.synthetic.tiles import Tile
from molgraph.training.alignment import neighbours
from molgraph.training.checkpoints import load_model
from molgraph.training.frozen import FrozenReader
from molgraph.training.graphs import Graph, graph_losses, join
from molgraph.training.settings import Settings, TrainingError
from molgraph.training.supply import Pick, Supply
from molgraph.training.task import Batch, Losses, Task

_SAME_KEYPOINT = 7
"""In pixels."""
_SCOUT_SHARE = 0.4
"""Of the tiles. The GNN must serve the scout as well as the backbone."""


class GnnTask(Task):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        if settings.device != "cpu":
            raise TrainingError("The gnn task is for a CPU: on a GPU, train the whole reader")
        supply = Supply(Tile, settings)
        self.batches, self.digest, self.layers = _SampledBatches(supply), supply.digest, settings.layers
        self.classifier, reader = GraphClassifier(), nn.ModuleDict({"backbone": Backbone()})
        self.files = {"reader.safetensors": reader}
        reader["classifier"] = GraphClassifier()
        load_model(self, settings.start)  # Even a GNN from scratch stands on the start's backbone.
        reader["classifier"] = self.classifier

    def prepare(self) -> None:
        self.classifier.keep_layers(self.layers)

    def forward(self, batch: Batch) -> Losses:
        return graph_losses(self.classifier, batch["at_nodes"].float(), batch["along_edges"].float(), batch)


class _SampledBatches:
    def __init__(self, supply: Supply[Tile]) -> None:
        self.supply, self.settings = supply, supply.settings
        self.reader, self.model_id = FrozenReader(self.settings.start), model_id(self.settings.start)
        self.sampler = GraphClassifier()
        self.seen: dict[Pick, Graph] = {}

    def __call__(self, number: int) -> Batch:
        return join([self.seen.get(pick) or self._graph(pick) for pick in self.supply.picks(number)], padded=False)

    def _graph(self, pick: Pick) -> Graph:
        tile = self.supply.tile(pick)
        random = self.supply.random(2, *pick)
        graph = self._sampled(replace(tile, ink=self.supply.lit(tile.ink, random)), random.random() < _SCOUT_SHARE)
        if pick.is_stored or self.settings.synthetic is not None:
            self.seen[pick] = graph
        return graph

    def _sampled(self, tile: Tile, quick: bool) -> Graph:
        if not (folder := self.settings.features):
            return self._look_at(tile, quick)
        content = b"".join([f"{self.model_id} {quick}".encode(), *(array.tobytes() for array in vars(tile).values())])
        file = folder / f"{hashlib.sha256(content).hexdigest()[:24]}.safetensors"
        if not file.exists():
            folder.mkdir(parents=True, exist_ok=True)
            graph = self._look_at(tile, quick)
            arrays = {name: np.ascontiguousarray(rows) for name, rows in (graph.nodes | graph.edges).items()}
            save_file(arrays, unfinished := file.with_suffix(f".{uuid4().hex}"))
            unfinished.replace(file)
        arrays = load_file(file)
        return Graph({name: arrays.pop(name) for name in ("xy", "nodes", "scripts", "at_nodes")}, arrays)

    def _look_at(self, tile: Tile, quick: bool) -> Graph:
        sight = self.reader.see(tile.ink, quick)
        nodes, edges = Graph.of(as_found(tile, sight.xy))
        levels, step = sight.features
        sampled = self.sampler.sample(*map(torch.from_numpy, (levels, nodes["xy"], edges["pairs"], step)))
        at_nodes, along_edges = (rows.half().numpy() for rows in sampled)
        return Graph(nodes | {"at_nodes": at_nodes}, edges | {"along_edges": along_edges})


def as_found(tile: Tile, found: np.ndarray) -> Tile:
    """The tile as the GNN will meet it: its keypoints move to where they were found, and false ones become decoys."""
    xy, is_false = tile.xy.copy(), np.ones(len(found), bool)
    if len(xy) and len(found):
        true, peak = neighbours(xy @ (1, 1j), found @ (1, 1j), _SAME_KEYPOINT)
        xy[true], is_false[peak] = found[peak], False
    nodes, scripts = (np.pad(classes, (0, int(is_false.sum()))) for classes in (tile.nodes, tile.scripts))
    return replace(tile, xy=np.concatenate([xy, found[is_false]]), nodes=nodes, scripts=scripts)
