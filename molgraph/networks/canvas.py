"""Packs images of any size onto canvases of a few fixed shapes, so that a GPU takes many in one pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, log2, sqrt

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.networks.padding import padded_shape
from molgraph.pixels import Ink

CANVAS_PIXELS = 1 << 24
"""Only an image that is larger by itself gets a larger canvas."""


@dataclass(frozen=True)
class Canvas:
    shape: tuple[int, int]
    step: int
    """Tiles lie on a grid of this many pixels, with a gutter of one cell between them."""
    tiles: dict[int, Rect]
    """By the index of the image."""

    def owners(self) -> NDArray[np.int64]:
        """For each cell of the grid, which of the tiles it is part of; -1 in the gutters."""
        owners = np.full([side // self.step for side in self.shape], -1)
        for number, tile in enumerate(self.tiles.values()):
            owners[tile.scaled(1 / self.step).slices] = number
        return owners

    def paint(self, pixels: Ink, inks: Sequence[Ink], margin: int) -> None:
        for index, tile in self.tiles.items():
            height, width = inks[index].shape
            pixels[Rect.sized(tile.x0 + margin, tile.y0 + margin, width, height).slices] = inks[index]


def pack(inks: Sequence[Ink], step: int, margin: int) -> Iterator[Canvas]:
    """On shelves, the tallest first."""
    shapes = {index: padded_shape(ink, step, margin) for index, ink in enumerate(inks)}
    left = dict(sorted(shapes.items(), key=lambda item: -item[1][0]))
    while left:
        canvas = _fill(left, step)
        left = {index: shape for index, shape in left.items() if index not in canvas.tiles}
        yield canvas


def _fill(shapes: dict[int, tuple[int, int]], step: int) -> Canvas:
    tallest, its_width = next(iter(shapes.values()))
    square = sqrt(sum((height + step) * (width + step) for height, width in shapes.values()))
    wanted = min(max(square, *(width for _, width in shapes.values())), sqrt(CANVAS_PIXELS), CANVAS_PIXELS / tallest)
    side = _rung(max(wanted, its_width), step)
    tiles: dict[int, Rect] = {}
    x, y, bottom = 0, 0, tallest
    for index, (height, width) in shapes.items():
        if x + width > side:
            if width > side or (bottom + step + height) * side > CANVAS_PIXELS:
                continue
            x, y, bottom = 0, bottom + step, bottom + step + height
        tiles[index] = Rect.sized(x, y, width, height)
        x += width + step
    return Canvas((_rung(bottom, step), side), step, tiles)


def _rung(length: float, step: int) -> int:
    """The next of 2, 3, 4, 6, 8, 12... steps. cuDNN plans anew for every shape that it has not seen."""
    power = 2 ** max(ceil(log2(length / step)), 1) * step
    return power * 3 // 4 if power > 2 * step and length <= power * 3 // 4 else power
