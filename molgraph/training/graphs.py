"""Supergraphs with their true classes, joined into a batch, and the GNN's losses on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from molgraph.networks.backbone import STRIDE
from molgraph.networks.gnn import GraphClassifier
from molgraph.synthetic.tiles import Tile
from molgraph.training.supply import IGNORED
from molgraph.training.task import Batch, Losses, class_loss

NODES_A_TILE, EDGES_A_TILE = 34, 92
"""A little over the mean."""
_SPARE_NODES = 1024


class Graph(NamedTuple):
    """Named arrays with a row for each node, and for each candidate edge."""

    nodes: dict[str, np.ndarray]
    edges: dict[str, np.ndarray]

    @classmethod
    def of(cls, tile: Tile) -> Graph:
        pairs, classes = tile.candidates()
        return cls({"xy": tile.xy, "nodes": tile.nodes, "scripts": tile.scripts}, {"pairs": pairs, "edges": classes})


def join(graphs: Sequence[Graph], padded: bool) -> Batch:
    """One graph of many. If `padded`, its size depends on their number alone, and any that overflow are left out."""
    node_ends = np.cumsum([0, *(len(graph.nodes["nodes"]) for graph in graphs)])
    edge_ends = np.cumsum([0, *(len(graph.edges["edges"]) for graph in graphs)])
    nodes = {name: np.concatenate([graph.nodes[name] for graph in graphs]) for name in graphs[0].nodes}
    edges = {name: np.concatenate([graph.edges[name] for graph in graphs]) for name in graphs[0].edges}
    edges["pairs"] += np.repeat(node_ends[:-1], np.diff(edge_ends))[:, None]
    if padded:
        tiles = len(graphs) + 1.5 * len(graphs) ** 0.5  # A small batch strays further from the mean.
        node_room, edge_room = int(NODES_A_TILE * tiles), int(EDGES_A_TILE * tiles)
        fitting = np.flatnonzero((node_ends <= node_room) & (edge_ends <= edge_room))[-1]
        nodes = {name: _padded(rows[: node_ends[fitting]], node_room + _SPARE_NODES) for name, rows in nodes.items()}
        edges = {name: _padded(rows[: edge_ends[fitting]], edge_room) for name, rows in edges.items()}
        # Idle edges are spread over idle nodes, and those over the picture: at one place a GPU adds up one at a time.
        idle = np.arange(edge_ends[fitting], edge_room)
        edges["pairs"][idle] = node_room + idle[:, None] % _SPARE_NODES
        nodes["xy"][node_room:] = STRIDE * np.column_stack(np.divmod(np.arange(_SPARE_NODES), 32))
    return {name: torch.from_numpy(rows) for name, rows in (nodes | edges).items()}


def _padded(rows: np.ndarray, length: int) -> np.ndarray:
    filler = np.full((length - len(rows), *rows.shape[1:]), IGNORED if rows.dtype.kind == "i" else 0, rows.dtype)
    return np.concatenate([rows, filler])


def sampled(classifier: GraphClassifier, features: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """At the nodes and along the edges. With the tiles one above the other, as `xy` has them, it takes one call."""
    return classifier.sample(features.permute(0, 2, 3, 1).flatten(0, 1).float(), batch["xy"], batch["pairs"])


def graph_losses(classifier: GraphClassifier, at_nodes: Tensor, along_edges: Tensor, batch: Batch) -> Losses:
    nodes, scripts, edges = classifier.logits(at_nodes, along_edges, batch["pairs"].t())
    return {
        "nodes": class_loss(nodes, batch["nodes"]),
        "scripts": 0.3 * class_loss(scripts, batch["scripts"]),
        "edges": 2 * class_loss(edges, batch["edges"]),
    }
