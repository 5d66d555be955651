"""Brings a convolutional network's weights to integers. With them a CPU is about three times as fast."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from molgraph.pixels import Ink

type Arrays = Mapping[str, np.ndarray]
type Ranges = Mapping[str, Sequence[float]]
"""For each convolution, in the order in which they run: its greatest input, and its least and greatest output."""

BLOCK = 4
_LEVELS = 255
_KERNEL_LEVELS = 63
"""Seven bits. With eight, sums overflow on processors without VNNI, which would then give other answers."""
_EPSILON = 1e-5


def quantised(weights: Arrays, ranges: Ranges) -> dict[str, np.ndarray]:
    """What `integer_graph` names. The last layer stays in floats, as a peak's place needs finer steps than a byte's."""
    numbers: dict[str, np.ndarray] = {}
    for index, (layer, (greatest_input, least, greatest)) in enumerate(ranges.items()):
        kernel, bias = _folded(weights, layer)
        if index < 2:
            kernel, bias = _for_blocks(index, kernel, bias)
        input_step, step = max(greatest_input, _EPSILON) / _LEVELS, max(greatest - least, _EPSILON) / _LEVELS
        own = {"input_step": np.float32(input_step), "kernel": kernel, "bias": bias}
        if index < len(ranges) - 1:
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
    """Each square of sixteen pixels as the channels of one. Kernels with few channels are several times slower."""
    runs = np.ascontiguousarray(ink).view(np.int32)
    return cv2.merge([runs[row::BLOCK] for row in range(BLOCK)]).view(np.uint8)


def _for_blocks(index: int, kernel: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first two layers, which each halve the sides, as convolutions of size 2 and stride 1 over `in_blocks`.

    The first gives four cells at each corner where blocks meet, and the second a cell from the corners of each block.
    """
    if index == 0:
        rim = (6 - kernel.shape[-1]) // 2
        sides = ((rim, rim + 2), (rim + 2, rim))
        kernel = np.concatenate([np.pad(kernel, ((0, 0), (0, 0), down, across)) for down in sides for across in sides])
        bias = np.tile(bias, 4)
    outputs, inputs, side, _ = kernel.shape
    quarters = kernel.reshape(outputs, inputs, 2, side // 2, 2, side // 2)
    return quarters.transpose(0, 3, 5, 1, 2, 4).reshape(outputs, -1, 2, 2), bias


def _folded(weights: Arrays, layer: str) -> tuple[np.ndarray, np.ndarray]:
    """A convolution's kernel and bias, with any batch norm folded in."""
    if f"{layer}.bias" in weights:
        return weights[f"{layer}.weight"], weights[f"{layer}.bias"]
    gain = weights[f"{layer}.1.weight"] / np.sqrt(weights[f"{layer}.1.running_var"] + _EPSILON)
    bias = weights[f"{layer}.1.bias"] - gain * weights[f"{layer}.1.running_mean"]
    return weights[f"{layer}.0.weight"] * gain[:, None, None, None], bias
