"""The cells of an image that lie near ink. Most of a drawing is paper, which a CPU need not convolve.

A sparse map has a row for each such cell, after a first row that stands for all paper. A convolution gathers, for
each row, the rows under its kernel. Paper lies among paper, so its row gets the value that a blank page would have.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.pixels import Ink

STEM_STRIDE, RIM = 2, 4
"""The first convolution is dense. It sees the image within a blank rim, in pixels, so its first cell is paper."""
GRID = "grid"
"""The table with the row of each cell at the finest stride."""
_PAPER = 16
_REACH = {4: 1, 8: 1, 16: 0}
"""By stride: how many cells further than at the stride before. With less, the reader loses confidence."""

type Rows = NDArray[np.int32]


def table_name(stride: int, to: int) -> str:
    """Of the rows at one stride that each row at another is made from."""
    return f"{stride} to {to}"


def tables(ink: Ink) -> dict[str, Rows]:
    """For an image whose sides are multiples of 16."""
    found, near = {}, (_halved(ink) > _PAPER).view(np.uint8)
    grids = {STEM_STRIDE: _stem_grid(ink)}  # Each has a rim of one cell.
    places: dict[int, tuple[Rows, Rows]] = {}
    for stride, reach in _REACH.items():
        finer, near = stride // 2, cv2.dilate(_halved(near), np.ones((2 * reach + 1,) * 2, np.uint8))
        y, x = places[stride] = np.divmod(np.flatnonzero(near.view(bool)).astype(np.int32), near.shape[1])
        grid = grids[stride] = np.zeros((len(near) + 2, near.shape[1] + 2), np.int32)
        grid[y + 1, x + 1] = np.arange(1, len(y) + 1)
        found[table_name(stride, stride)] = _squares(grid, y, x, 3)
        found[table_name(finer, stride)] = _squares(grids[finer], 2 * y, 2 * x, 4 if finer == STEM_STRIDE else 3)
        if finer in places:
            y, x = places[finer]
            found[table_name(stride, finer)] = _squares(grid, y // 2 + 1, x // 2 + 1, 1)[:, 0]
    return found | {GRID: grids[min(_REACH)][1:-1, 1:-1]}


def _stem_grid(ink: Ink) -> Rows:
    height, width = ((side + 2 * RIM) // STEM_STRIDE for side in ink.shape)
    return np.arange(height * width, dtype=np.int32).reshape(height, width)[1:, 1:].copy()


def _squares(grid: Rows, top: Rows, left: Rows, side: int) -> Rows:
    """What a grid holds in the square at each corner, after a square of paper."""
    offsets = (np.arange(side)[:, None] * grid.shape[1] + np.arange(side)).ravel()
    squares = np.zeros((len(top) + 1, side**2), np.int32)
    grid.take((top * grid.shape[1] + left)[:, None] + offsets, out=squares[1:], mode="clip")
    return squares


def _halved(image: Ink) -> Ink:
    """The greatest of each four."""
    rows = np.maximum(image[::2], image[1::2])
    return np.maximum(rows[:, ::2], rows[:, 1::2])
