"""Runs the model with torch: large batches of few shapes, and on a GPU in half precision."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch_geometric.data import Batch

from molgraph.networks.blocks import fold_batch_norm
from molgraph.networks.model import Model
from molgraph.networks.weights import ModelError
from molgraph.recognise.supergraph import Floats, Indices


class TorchEngine:
    size_step = 64
    batch_pixels = 1 << 24

    def __init__(self, weights: Mapping[str, np.ndarray], device: str) -> None:
        self.device, self.model = torch.device(device), Model()
        if self.device.type == "cuda" and not torch.cuda.is_available():
            raise ModelError("torch can use no GPU here: install its CUDA build, or choose the device cpu")
        try:
            self.model.load_state_dict({name: torch.as_tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            raise ModelError(f"The weights are not for this release's networks: {error}") from error
        fold_batch_norm(self.model)
        self.model.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.device.type == "cuda":
            self.model.locator.half()
            self.model.backbone.half()

    @torch.inference_mode()
    def locate(self, batch: NDArray[np.uint8]) -> Floats:
        return self.model.locate(self._tensor(batch)).cpu().numpy()

    @torch.inference_mode()
    def look(self, batch: NDArray[np.uint8]) -> tuple[Tensor, Floats]:
        features, heatmaps = self.model.look(self._tensor(batch))
        return features, heatmaps.cpu().numpy()

    @torch.inference_mode()
    def classify(self, features: Tensor, xy: Sequence[Floats], pairs: Sequence[Indices]) -> Sequence[Sequence[Floats]]:
        graphs = map(self.model.classifier.embed, features, map(self._tensor, xy), map(self._tensor, pairs))
        nodes, scripts, edges = (part.cpu().numpy() for part in self.model.classify(Batch.from_data_list(list(graphs))))
        node_ends, edge_ends = (np.cumsum([len(own) for own in parts])[:-1] for parts in (xy, pairs))
        return list(
            zip(np.split(nodes, node_ends), np.split(scripts, node_ends), np.split(edges, edge_ends), strict=True)
        )

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)
