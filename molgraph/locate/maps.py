"""What the locator says of an image, and the resizing that both networks were trained with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import log2

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.pixels import Ink

STRIDE = 4


@dataclass(frozen=True)
class LocatorMaps:
    """For each cell of `STRIDE` pixels: the chance that it is inside a structure, and the log of the unit there."""

    inside: NDArray[np.float32]
    log_unit: NDArray[np.float32]

    @classmethod
    def blank(cls, ink: Ink) -> LocatorMaps:
        return cls(*np.zeros((2, *(-(-side // STRIDE) for side in ink.shape)), np.float32))


type Locate = Callable[[Sequence[Ink]], list[LocatorMaps]]


def decimate(ink: Ink, step: int) -> Ink:
    """Shrinks by a whole number, which is several times faster than by any other."""
    whole = ink[: len(ink) // step * step, : ink.shape[1] // step * step]
    while step % 2 == 0:  # OpenCV has a fast kernel only for halving.
        whole, step = cv2.resize(whole, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), step // 2
    if step == 1:
        return whole
    rows = whole.reshape(-1, step, whole.shape[1]).sum(1, dtype=np.uint16)
    sums = reduce(partial(np.add, dtype=np.int32), (rows[:, k::step] for k in range(step)))
    return cv2.convertScaleAbs(sums, alpha=step**-2)


def rescale(ink: Ink, factor: float) -> Ink:
    if min(ink.shape) * factor < 1:
        return np.zeros((1, 1), np.uint8)
    if factor < 0.5:
        step = 2 ** int(log2(1 / factor))
        ink, factor = decimate(ink, step), factor * step
        if factor > 0.7:  # Sharp enough as it is.
            return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
    if factor < 0.9:
        ink = cv2.GaussianBlur(ink, (3, 3), 0.35 / factor)
    return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
