"""Worse copies of a drawing. Resolutions take the original to be at 300 dpi, as patent offices publish it."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

import cv2
import numpy as np
from numpy.random import Generator

from molgraph.pixels import Pixels

_DEGREES, _SHEAR = 5, 0.1
"""The most that MolGrapher's perturbed sets have."""


def _perturbed(pixels: Pixels, rng: Generator, strength: float) -> Pixels:
    height, width = pixels.shape
    turn = cv2.getRotationMatrix2D((0, 0), strength * rng.uniform(-_DEGREES, _DEGREES), 1)[:, :2]
    shear_x, shear_y = strength * rng.uniform(-_SHEAR, _SHEAR, 2)
    linear = turn @ [[1, shear_x], [shear_y, 1]]
    corners = linear @ [[0, width, 0, width], [0, 0, height, height]]
    size = np.ceil(np.ptp(corners, axis=1)).astype(int).tolist()
    return np.asarray(cv2.warpAffine(pixels, np.c_[linear, -corners.min(axis=1)], size, borderValue=(255,)))


def _shrunk(pixels: Pixels, by: float) -> Pixels:
    size = [max(1, round(side / by)) for side in pixels.shape[::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def _bitonal(pixels: Pixels, *_: object) -> Pixels:
    """A pixel that is half covered becomes ink, or thin lines would vanish."""
    return np.where(_shrunk(pixels, 2) < 160, 0, 255).astype(np.uint8)


def _worn(pixels: Pixels, rng: Generator, strength: float) -> Pixels:
    """Shrunk, blurred and speckled, each by its own amount, so that a set runs from fair to hopeless."""
    shrink, blur, speckle = strength * rng.uniform(0.3, 1, 3)
    worn = np.asarray(cv2.GaussianBlur(_shrunk(pixels, 1 + 2 * shrink), (0, 0), 0.01 + 0.8 * blur))
    specks = rng.random(worn.shape)
    worn[specks < 0.004 * speckle] = 0
    worn[specks > 1 - 0.04 * speckle] = 255
    return worn


def _pale(pixels: Pixels, *_: object) -> Pixels:
    """The right third has faded."""
    start = pixels.shape[1] * 2 // 3
    return np.hstack([pixels[:, :start], 255 - (255 - pixels[:, start:]) // 6])


DAMAGES: dict[str, Callable[[Pixels, Generator, float], Pixels]] = {
    "perturbed": _perturbed,
    "100dpi": lambda pixels, *_: _shrunk(pixels, 3),
    "150dpi-1bit": _bitonal,
    "worn": _worn,
    "pale": _pale,
    "cut": lambda pixels, *_: pixels[:, : max(1, pixels.shape[1] * 9 // 10)],
    "turned": lambda pixels, rng, _: np.rot90(pixels, int(rng.integers(1, 4))),
}
MOVING = ("perturbed", "cut", "turned")
"""After these, the boxes of a page no longer hold."""


@dataclass(frozen=True)
class Damage:
    """One of `DAMAGES`, or none. What it does to a picture depends on that picture and the seed, not on the order."""

    kind: str | None = None
    strength: float = 1.0
    """Scales `perturbed` and `worn`."""
    seed: int = 0

    def __call__(self, pixels: Pixels) -> Pixels:
        if self.kind is None:
            return pixels
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)) if pixels.ndim == 3 else pixels
        rng = np.random.default_rng([self.seed, crc32(grey.tobytes())])
        return np.ascontiguousarray(DAMAGES[self.kind](grey, rng, self.strength))
