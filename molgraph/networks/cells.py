"""The cells of an image that lie near ink. Most of a drawing is paper, which a CPU need not convolve.

A sparse map has a row for each such cell, after a first row that stands for all paper. A convolution gathers, for
each row, the rows under its kernel. Paper lies among paper, so its row gets the value that a blank page would have.
"""

from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.networks.quantise import BLOCK
from molgraph.pixels import Ink

RIM = BLOCK
"""The blocks of ink are those of the image within a blank rim, in pixels, so the first of them is paper."""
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
    """For an image whose sides are multiples of 16. Strides 1 and 2 stand for its blocks, and for their corners."""
    darkest = _halved(_halved(ink))
    blocks = np.pad(darkest, 1)
    corners, y, x = _numbered(cv2.dilate(blocks, np.ones((2, 2), np.uint8))[1:, 1:] > 0)
    found = {table_name(1, 2): _squares(np.arange(blocks.size, dtype=np.int32).reshape(blocks.shape), y, x, 2)}
    near = (darkest > _PAPER).view(np.uint8)
    levels: dict[int, tuple[Rows, Rows, Rows]] = {}
    for stride, reach in _REACH.items():
        near = cv2.dilate(_halved(near) if levels else near, np.ones((2 * reach + 1,) * 2, np.uint8))
        grid, y, x = levels[stride] = _numbered(near.view(bool))
        found[table_name(stride, stride)] = _squares(grid, y, x, 3)
        if (finer := stride // 2) in levels:
            fine_grid, fine_y, fine_x = levels[finer]
            found[table_name(finer, stride)] = _squares(fine_grid, 2 * y, 2 * x, 3)
            found[table_name(stride, finer)] = _squares(grid, fine_y // 2 + 1, fine_x // 2 + 1, 1)[:, 0]
        else:
            found[table_name(finer, stride)] = _squares(corners, y + 1, x + 1, 2)
    return found | {GRID: levels[BLOCK][0][1:-1, 1:-1]}


def _numbered(mask: NDArray[np.bool_]) -> tuple[Rows, Rows, Rows]:
    """A grid of the row that each cell of a mask gets, within a rim of one cell. Also their y and x."""
    y, x = np.divmod(np.flatnonzero(mask).astype(np.int32), mask.shape[1])
    grid = np.zeros((len(mask) + 2, mask.shape[1] + 2), np.int32)
    grid[1:-1, 1:-1][mask] = np.arange(1, len(y) + 1)
    return grid, y, x


def _squares(grid: Rows, top: Rows, left: Rows, side: int) -> Rows:
    """What a grid holds in the square at each corner, after a square of paper."""
    squares, corners = np.zeros((side**2, len(top) + 1), np.int32), (top * grid.shape[1] + left).astype(np.intp)
    for taps, (down, across) in zip(squares, product(range(side), repeat=2), strict=True):
        grid.ravel()[down * grid.shape[1] + across :].take(corners, out=taps[1:], mode="clip")
    return cv2.transpose(squares)


def _halved(image: Ink) -> Ink:
    """The greatest of each four."""
    rows = np.maximum(image[::2], image[1::2])
    return np.maximum(rows[:, ::2], rows[:, 1::2])
