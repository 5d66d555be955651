"""Runs a convolutional network on one core with ncnn, whose Winograd kernels take half the time of direct ones."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import ncnn
import numpy as np

from molgraph.networks.weights import ModelError
from molgraph.pixels import Ink
from molgraph.recognise.supergraph import Floats

_FLOAT32 = bytes(4)
"""The tag before a tensor in ncnn's format."""
_EPSILON = 1e-5

_POOL = ncnn.PoolAllocator()
"""Left to itself, each network would keep its largest blocks for ever."""
_POOLED_PIXELS = 400_000
_BAND_PIXELS = 2_000_000
"""The backbone takes 270 bytes a pixel, so a larger image is run in bands."""
_STEP, _OVERLAP = 32, 256
"""No network has a coarser stride, or sees further."""


class Convolutions:
    def __init__(self, graph: Path, weights: Mapping[str, np.ndarray]) -> None:
        self._graph = graph.read_text()
        layers = [line.split() for line in self._graph.splitlines()[2:]]
        self._outputs = [name for _, name, *_ in layers if name.startswith("out")]
        # ncnn keeps pointers into these bytes.
        self._weights = b"".join(_packed(layer, weights) for layer in layers if layer[0] == "Convolution")

    @cached_property
    def _net(self) -> ncnn.Net:
        """Loaded on first use: most single drawings never need the full backbone."""
        net = ncnn.Net()
        net.opt.num_threads = 1
        net.opt.use_fp16_storage = net.opt.use_fp16_packed = net.opt.use_bf16_storage = False
        net.opt.blob_allocator = net.opt.workspace_allocator = _POOL
        net.load_param_mem(self._graph)
        net.load_model_mem(self._weights)
        return net

    def __call__(self, ink: Ink) -> list[Floats]:
        axis = int(ink.shape[1] > ink.shape[0])
        length, band = ink.shape[axis], max(_OVERLAP, _BAND_PIXELS // min(ink.shape) // _STEP * _STEP)
        if length <= band + _OVERLAP:
            return self._run(ink)
        pieces = []
        for start in range(0, length, band):
            seen = np.arange(max(0, start - _OVERLAP), min(length, start + band + _OVERLAP))
            is_own = (start <= seen) & (seen < start + band)
            maps = self._run(ink.take(seen, axis))
            pieces.append([one.compress(is_own[:: len(seen) // one.shape[axis + 1]], axis + 1) for one in maps])
        return [np.concatenate(parts, axis + 1) for parts in zip(*pieces, strict=True)]

    def _run(self, ink: Ink) -> list[Floats]:
        pixels = np.ascontiguousarray(ink[None], np.float32)  # ncnn takes no notice of strides.
        with self._net.create_extractor() as run:
            run.input("ink", ncnn.Mat(pixels).clone())
            maps = [np.array(run.extract(name)[1]) for name in self._outputs]
        if ink.size > _POOLED_PIXELS:
            _POOL.clear()
        return maps


def _packed(layer: list[str], weights: Mapping[str, np.ndarray]) -> bytes:
    """A convolution's kernel and bias, with any batch norm folded in."""
    prefix = f"{layer[1]}."
    own = {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}
    kernel = own.get("weight", own.get("0.weight"))
    if kernel is None or f"6={kernel.size}" not in layer:
        raise ModelError(f"The weights are not for this release's networks: {layer[1]} does not fit")
    if "bias" in own:
        return _FLOAT32 + kernel.tobytes() + own["bias"].tobytes()
    gain = own["1.weight"] / np.sqrt(own["1.running_var"] + _EPSILON)
    bias = own["1.bias"] - gain * own["1.running_mean"]
    return _FLOAT32 + (kernel * gain[:, None, None, None]).tobytes() + bias.tobytes()
