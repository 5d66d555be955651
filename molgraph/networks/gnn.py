"""The GNN that classifies the keypoints and candidate edges of a batch of supergraphs."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing

from molgraph.networks.backbone import FEATURES, STRIDE
from molgraph.recognise.classes import NODE_CLASSES, UNIT, Edge, Script

HIDDEN = 160
LAYERS = 4
ALONG = (0.2, 0.35, 0.5, 0.65, 0.8)
"""Where an edge looks at the features, in fractions of its length."""
_GEOMETRY = 8
_USUAL_DEGREE = 3
_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(inplace=True), nn.Linear(HIDDEN, outputs))


class Exchange(MessagePassing):
    """One round of messages: from keypoints to the edges between them, and back to both ends."""

    def __init__(self) -> None:
        super().__init__(aggr="sum")
        self.node_norm, self.edge_norm = nn.LayerNorm(HIDDEN), nn.LayerNorm(HIDDEN)
        self.left, self.right, self.own = (nn.Linear(HIDDEN, HIDDEN) for _ in range(3))
        self.edge_out, self.node_out = nn.Linear(HIDDEN, HIDDEN), _mlp(3 * HIDDEN, HIDDEN)

    def forward(self, nodes: Tensor, edges: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor]:
        normed, size = self.node_norm(nodes), (nodes.size(0), nodes.size(0))
        news = self.edge_updater(edge_index, left=self.left(normed), right=self.right(normed), edges=edges)
        from_left = self.propagate(edge_index, news=news, size=size)
        from_right = self.propagate(edge_index.flip(0), news=news, size=size)
        return nodes + self.node_out(torch.cat([normed, from_right, from_left], 1)), edges + self.edge_out(news)

    def edge_update(self, left_j: Tensor, right_i: Tensor, edges: Tensor) -> Tensor:
        return torch.relu(self.own(self.edge_norm(edges)) + left_j + right_i)

    def message(self, news: Tensor) -> Tensor:
        return news / _USUAL_DEGREE


class GraphClassifier(nn.Module):
    along: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.node_in, self.edge_in = _mlp(FEATURES, HIDDEN), _mlp(FEATURES * len(ALONG) + _GEOMETRY, HIDDEN)
        self.layers = nn.ModuleList(Exchange() for _ in range(LAYERS))
        self.node_head = nn.Sequential(nn.LayerNorm(HIDDEN), _mlp(HIDDEN, NODE_CLASSES + len(Script)))
        self.edge_head = nn.Sequential(nn.LayerNorm(HIDDEN), _mlp(HIDDEN, len(Edge)))
        self.register_buffer("along", torch.tensor(ALONG)[:, None], persistent=False)

    def embed(self, features: Tensor, xy: Tensor, pairs: Tensor, gain: Tensor | float = 1) -> Data:
        """One image's supergraph, with what the backbone saw at each keypoint and along each edge."""
        at_nodes, along_edges = self.sample(features, xy, pairs, gain)
        return Data(x=at_nodes, edge_index=pairs.t(), edge_attr=along_edges)

    def forward(self, graphs: Data) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of node class, script and edge class, for one embedded graph or a batch of them."""
        return self.logits(graphs.x, graphs.edge_attr, graphs.edge_index)

    def keep_layers(self, count: int | None) -> None:
        """Makes the later layers the identity, for good. Their weights keep their shapes, so any engine loads them."""
        for weight in self.layers[LAYERS if count is None else count :].parameters():
            weight.requires_grad_(False).zero_()

    # Training calls these two directly, because torch.compile cannot see through a `Data`.

    def sample(self, features: Tensor, xy: Tensor, pairs: Tensor, gain: Tensor | float = 1) -> tuple[Tensor, Tensor]:
        """`features` have their channels last, and may be integers that are each worth `gain`."""
        start, step = xy[pairs[:, 0]], xy[pairs[:, 1]] - xy[pairs[:, 0]]
        at_nodes = _sample(features, xy[:, None], gain).flatten(1)
        along_edges = _sample(features, start[:, None] + self.along * step[:, None], gain).flatten(1)
        return at_nodes, torch.cat([along_edges, _geometry(step)], 1)

    def logits(self, at_nodes: Tensor, along_edges: Tensor, edge_index: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        nodes, edges = self.node_in(at_nodes), self.edge_in(along_edges)
        for layer in self.layers:
            nodes, edges = layer(nodes, edges, edge_index)
        node_logits = self.node_head(nodes)
        return node_logits[:, :NODE_CLASSES], node_logits[:, NODE_CLASSES:], self.edge_head(edges)


def _geometry(step: Tensor) -> Tensor:
    length = step.norm(dim=1, keepdim=True).clamp(min=1)
    coarse = [step / length, (step / UNIT).clamp(-2, 2), (length / UNIT).log()]
    return 2 * torch.cat([*coarse, (step / 6).tanh(), (length / 12).tanh()], 1)


def _sample(features: Tensor, xy: Tensor, gain: Tensor | float) -> Tensor:
    """Bilinear features (n, k, channels) at the pixel positions (n, k, 2). `grid_sample` is many times slower."""
    rows, columns = features.shape[:2]
    at = xy / STRIDE - 0.5
    cells = at.floor()[..., None, :] + xy.new_tensor(_CORNERS)
    shares = (1 - (at[..., None, :] - cells).abs()).prod(-1) * gain
    x, y = cells.long().clamp(min=0).unbind(-1)
    corners = features.flatten(0, 1)[y.clamp(max=rows - 1) * columns + x.clamp(max=columns - 1)]
    return (shares[..., None, :] @ corners.float())[..., 0, :]
