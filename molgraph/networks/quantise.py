"""Brings a convolutional network's weights to integers. With them a CPU is about three times as fast."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from molgraph.pixels import Ink

type Arrays = Mapping[str, np.ndarray]
type Ranges = Mapping[str, Sequence[float]]
"""For each convolution, in the order in which they run: its greatest input, and its least and greatest output."""

_LEVELS = 255
_KERNEL_LEVELS = 63
"""Seven bits. With eight, sums overflow on processors without VNNI, which would then give other answers."""
_EPSILON = 1e-5


def quantised(weights: Arrays, ranges: Ranges) -> dict[str, np.ndarray]:
    """What `integer_graph` names. The last layer stays in floats, as a peak's place needs finer steps than a byte's."""
    numbers: dict[str, np.ndarray] = {}
    for index, (layer, (greatest_input, least, greatest)) in enumerate(ranges.items()):
        kernel, bias = _folded(weights, layer)
        input_step, step = max(greatest_input, _EPSILON) / _LEVELS, max(greatest - least, _EPSILON) / _LEVELS
        own = {"input_step": np.float32(input_step), "kernel": kernel, "bias": bias}
        if index < len(ranges) - 1:
            kernel = kernel if index else _for_blocks(kernel)
            steps = np.maximum(abs(kernel).max((1, 2, 3)), _EPSILON) / _KERNEL_LEVELS
            own |= {
                "kernel": np.rint(kernel / steps[:, None, None, None]).astype(np.int8),
                "kernel_steps": steps,
                "bias": np.rint(bias / steps / input_step).clip(-(2**30), 2**30).astype(np.int32),
                "step": np.float32(step),
                "zero": np.uint8(round(-least / step)),
            }
        numbers |= {f"{layer}.{name}": np.array(value, order="C") for name, value in own.items()}
    return numbers


def in_blocks(ink: Ink) -> Ink:
    """Each square of four pixels as the channels of one. The fast kernels need at least four."""
    pairs = np.ascontiguousarray(ink).view(np.uint16)
    return cv2.merge([pairs[0::2], pairs[1::2]]).view(np.uint8)


def _for_blocks(kernel: np.ndarray) -> np.ndarray:
    """A kernel of stride 2 over pixels, as one of size 3 and stride 1 over `in_blocks`."""
    rim = (6 - kernel.shape[-1]) // 2
    squares = np.pad(kernel[:, 0], ((0, 0), (rim, rim), (rim, rim))).reshape(-1, 3, 2, 3, 2)
    return squares.transpose(0, 2, 4, 1, 3).reshape(-1, 4, 3, 3)


def _folded(weights: Arrays, layer: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution's kernel and bias, with any batch norm folded in."""
    if f"{layer}.bias" in weights:
        return weights[f"{layer}.weight"], weights[f"{layer}.bias"]
    gain = weights[f"{layer}.1.weight"] / np.sqrt(weights[f"{layer}.1.running_var"] + _EPSILON)
    bias = weights[f"{layer}.1.bias"] - gain * weights[f"{layer}.1.running_mean"]
    return weights[f"{layer}.0.weight"] * gain[:, None, None, None], bias
