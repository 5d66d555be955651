"""Runs the networks with torch, in batches of equal size."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch_geometric.data import Batch

from molgraph.locate.maps import STRIDE, LocatorMaps
from molgraph.networks import ModelError
from molgraph.networks.backbone import Backbone
from molgraph.networks.blocks import fold_batch_norm
from molgraph.networks.gnn import GraphClassifier
from molgraph.networks.locator import Locator
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Supergraph, candidate_edges, find_keypoints

_LOCATOR_MARGIN = 16


class TorchNetworks:
    def __init__(self, locator: Path, reader: Path, device: str | None = None, threads: int | None = None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        on_gpu = self.device.type == "cuda"
        # A GPU wants few shapes and large batches; a CPU gains nothing from either, and alone an image rounds alike every time.
        self.dtype = torch.float16 if on_gpu else torch.float32
        self.size_step, self.batch_pixels = (64, 1 << 24) if on_gpu else (16, 0)

        self.locator, self.backbone, self.classifier = Locator(), Backbone(), GraphClassifier()
        _load(self.locator, locator)
        _load(nn.ModuleDict({"backbone": self.backbone, "classifier": self.classifier}), reader)
        for network in (self.locator, self.backbone):
            fold_batch_norm(network)
            network.to(self.device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.classifier.to(self.device)

    @torch.inference_mode()
    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        maps, rim = {}, _LOCATOR_MARGIN // STRIDE
        for indices, batch in self._batches([np.pad(ink, _LOCATOR_MARGIN) for ink in inks], max(32, self.size_step)):
            logits, log_units = self.locator(batch)
            found = torch.stack([logits.sigmoid(), log_units], 1).cpu().numpy()
            for index, both in zip(indices, found, strict=True):
                height, width = (-(-side // STRIDE) for side in inks[index].shape)
                maps[index] = LocatorMaps(*both[:, rim : rim + height, rim : rim + width])
        return [maps[index] for index in range(len(inks))]

    @torch.inference_mode()
    def recognise(self, inks: Sequence[Ink]) -> list[Supergraph]:
        if not inks:
            return []
        keypoints, graphs = {}, {}
        for indices, batch in self._batches(inks, self.size_step):
            features, logits = self.backbone(batch)
            for index, seen, heatmap in zip(indices, features, logits.float().sigmoid().cpu().numpy(), strict=True):
                xy, heat = find_keypoints(heatmap, inks[index])
                pairs = candidate_edges(xy, inks[index])
                keypoints[index] = xy, heat, pairs
                graphs[index] = self.classifier.embed(seen, self._tensor(xy), self._tensor(pairs.T))

        logits = self.classifier(Batch.from_data_list(list(graphs.values())))
        nodes, scripts, edges = (part.softmax(1).cpu().numpy() for part in logits)
        supergraphs, node, edge = {}, 0, 0
        for index, (xy, heat, pairs) in keypoints.items():
            own_nodes, own_edges = slice(node, node := node + len(xy)), slice(edge, edge := edge + len(pairs))
            supergraphs[index] = Supergraph(
                xy, heat, nodes[own_nodes], scripts[own_nodes].argmax(1), pairs, edges[own_edges]
            )
        return [supergraphs[index] for index in range(len(inks))]

    def _batches(self, inks: Sequence[Ink], step: int) -> Iterator[tuple[list[int], Tensor]]:
        """Groups images by their own size, rounded up. Padding sways a result, so it never depends on a neighbour."""
        by_shape = defaultdict(list)
        for index, ink in enumerate(inks):
            by_shape[tuple(side + -side % step for side in ink.shape)].append(index)
        for (height, width), alike in by_shape.items():
            count = max(1, self.batch_pixels // (height * width))
            for first in range(0, len(alike), count):
                indices = alike[first : first + count]
                batch = np.zeros((len(indices), height, width, 1), np.uint8)
                for canvas, index in zip(batch, indices, strict=True):
                    canvas[: inks[index].shape[0], : inks[index].shape[1], 0] = inks[index]
                yield indices, self._tensor(batch).permute(0, 3, 1, 2).to(self.dtype) / 255

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)


def _load(network: nn.Module, file: Path) -> None:
    try:
        network.load_state_dict(load_file(file))
    except (SafetensorError, RuntimeError) as error:
        raise ModelError(f"{file} does not hold weights for this release: {str(error).splitlines()[0]}") from error
    network.eval()
