"""Runs the model with torch, for a GPU: a whole canvas of images in each step, and only the results come back.

The gutters between the images are zeroed before every convolution, just as its padding would be. So each image gets
the answer that it gets alone on a CPU, but for rounding.
"""

from collections.abc import Iterator, Mapping, Sequence
from threading import Lock

import numpy as np
import torch
from torch import Tensor, nn

from molgraph.locate.maps import STRIDE, LocatorMaps
from molgraph.networks import peaks
from molgraph.networks.blocks import fold_batch_norm
from molgraph.networks.canvas import Canvas, pack
from molgraph.networks.model import Model
from molgraph.networks.padding import LOCATOR_MARGIN, LOCATOR_STEP, READER_STEP, trimmed
from molgraph.networks.weights import ModelError
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Supergraph, check_keypoints


class TorchNetworks:
    def __init__(self, weights: Mapping[str, np.ndarray], device: str) -> None:
        self.device, self.model = torch.device(device), Model()
        self._is_gpu, self._lock = self.device.type == "cuda", Lock()
        if self._is_gpu and not torch.cuda.is_available():
            raise ModelError("torch can use no GPU here: install its CUDA build, or choose the device cpu")
        try:
            self.model.load_state_dict({name: torch.as_tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            raise ModelError(f"The weights are not for this release's networks: {error}") from error
        fold_batch_norm(self.model)
        self.model.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._precision = torch.half if self._is_gpu else torch.float
        for network in (self.model.locator, self.model.backbone):
            for layer in network.to(self._precision).modules():
                if isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1):
                    layer.register_forward_pre_hook(self._clear_gutters)

    def locate(self, inks: Sequence[Ink]) -> list[LocatorMaps]:
        found = {}
        with self._lock, torch.inference_mode():
            for canvas in pack(inks, LOCATOR_STEP, LOCATOR_MARGIN):
                [[maps]] = self._download(self.model.locate(self._lay_out(canvas, inks, LOCATOR_MARGIN)))
                for index, tile in canvas.tiles.items():
                    found[index] = trimmed(maps[:, tile.y0 // STRIDE :, tile.x0 // STRIDE :], inks[index])
        return [found[index] for index in range(len(inks))]

    def recognise(self, inks: Sequence[Ink], quick: bool = False) -> list[Supergraph]:
        """A GPU has no need to be `quick`."""
        found: dict[int, Supergraph] = {}
        with self._lock, torch.inference_mode():
            for canvas in pack(inks, READER_STEP, 0):
                found.update(zip(canvas.tiles, self._recognise(canvas, inks), strict=True))
        return [found[index] for index in range(len(inks))]

    def _recognise(self, canvas: Canvas, inks: Sequence[Ink]) -> Iterator[Supergraph]:
        frames = np.array([(tile.x0, tile.y0, *inks[index].shape[::-1]) for index, tile in canvas.tiles.items()])
        batch, placed = self._lay_out(canvas, inks, 0), self._upload(frames)
        [features], [heatmap] = self.model.look(batch)
        ink = batch[0].to(self._precision)
        points = peaks.find_keypoints(heatmap, ink, self._owners, placed)
        counts = points.tile.bincount(minlength=len(frames)).tolist()
        check_keypoints(max(counts))
        pairs = peaks.candidate_edges(points, ink)
        graph = self.model.classifier.embed(features.permute(1, 2, 0), points.xy + points.corner, pairs)
        nodes, scripts, edges = self.model.classify(graph)
        return _parted(counts, *self._download(pairs, edges, points.xy, points.heat, nodes, scripts.argmax(1)))

    def _lay_out(self, canvas: Canvas, inks: Sequence[Ink], margin: int) -> Tensor:
        """Gives the canvas as a batch of one, and makes its gutters the ones to clear."""
        pixels = torch.zeros(canvas.shape, dtype=torch.uint8, pin_memory=self._is_gpu)
        canvas.paint(pixels.numpy(), inks, margin)
        self._owners = self._upload(canvas.owners())
        self._gutters: dict[int, Tensor] = {}
        return pixels.to(self.device, non_blocking=True)[None]

    def _clear_gutters(self, _: nn.Module, inputs: tuple[Tensor]) -> None:
        [features], (rows, columns) = inputs, self._owners.shape
        if (cell := features.shape[-1] // columns) not in self._gutters:
            gutters = (self._owners < 0)[:, None, :, None].expand(rows, cell, columns, cell)
            self._gutters[cell] = gutters.reshape(features.shape[-2:])
        features.masked_fill_(self._gutters[cell], 0)

    def _upload(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def _download(self, *tensors: Tensor) -> list[np.ndarray]:
        """Into pinned memory, with one wait for them all."""
        copies = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
        if self._is_gpu:
            torch.cuda.synchronize(self.device)
        return [copy.numpy() for copy in copies]


def _parted(counts: list[int], pairs: np.ndarray, edges: np.ndarray, *of_nodes: np.ndarray) -> Iterator[Supergraph]:
    """A canvas's graph as one for each tile, which has so many keypoints."""
    starts = np.cumsum([0, *counts])
    edge_starts = pairs[:, 0].searchsorted(starts)
    for tile in range(len(counts)):
        xy, heat, nodes, scripts = (array[starts[tile] : starts[tile + 1]] for array in of_nodes)
        own = slice(edge_starts[tile], edge_starts[tile + 1])
        yield Supergraph(xy, heat, nodes, scripts, pairs[own] - starts[tile], edges[own])
