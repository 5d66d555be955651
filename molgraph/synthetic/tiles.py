"""What the networks learn from, whether it was drawn here or cut from a real page."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from zipfile import BadZipFile

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.errors import MolgraphError
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge
from molgraph.recognise.supergraph import Floats, Indices, candidate_edges

TILE_SHAPE = (256, 384)
PAGE_TILE_SIDE = 384
BORDER = 6
"""No keypoint lies nearer than this to a tile's edge."""

_REVERSED = np.array([edge.reversed for edge in Edge])


@dataclass(frozen=True)
class Tile:
    """A window on drawings at the reader's scale, with n keypoints and m true edges."""

    ink: Ink
    xy: Floats
    nodes: Indices
    """The class of each keypoint. Those of `Mark.NONE` are decoys, for the classifier to reject."""
    scripts: Indices
    edges: Indices
    """(m, 3): two keypoints, and the `Edge` from the first to the second."""
    caption_xy: Floats = field(default_factory=lambda: np.empty((0, 2), np.float32))
    """Glyphs that are no part of a molecule, and so no keypoints: captions, stereo notes, repeat counts."""
    caption_glyphs: Indices = field(default_factory=lambda: np.empty(0, np.int64))
    """Their node classes; `Mark.NONE` for a character that has none."""

    def candidates(self) -> tuple[Indices, Indices]:
        """The pairs of keypoints that the reader would consider, and the true class of each."""
        pairs = candidate_edges(self.xy, self.ink)
        return pairs, self.classes_of(pairs)

    def warped(self, matrix: np.ndarray, shape: tuple[int, int] = TILE_SHAPE) -> Tile:
        """Through an affine map of pixels. Only the keypoints still on it are kept."""
        xy = ((self.xy - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5).astype(np.float32)
        inside = is_on_tile(xy, shape)
        edges = self.edges[inside[self.edges[:, :2]].all(1)]
        edges[:, :2] = (np.cumsum(inside) - 1)[edges[:, :2]]
        ink = cv2.warpAffine(self.ink, matrix, shape[::-1])
        return Tile(ink, xy[inside], self.nodes[inside], self.scripts[inside], edges)

    def classes_of(self, pairs: Indices) -> Indices:
        first, second, edge = self.edges.T
        between = np.zeros((len(self.xy), len(self.xy)), np.int64)
        between[first, second], between[second, first] = edge, _REVERSED[edge]
        return between[pairs[:, 0], pairs[:, 1]]


@dataclass(frozen=True)
class PageTile:
    """A window on a page at the locator's scale. Its maps have a cell for `STRIDE` pixels; masks run from 0 to 255."""

    ink: Ink
    inside: Ink
    log_unit: Floats
    """The log of the unit in pixels, and 0 where there is no structure."""
    arrows: Ink
    pluses: Ink
    captions: Ink
    turns: int
    """Anticlockwise quarter turns from upright."""


def is_on_tile(xy: Floats, shape: tuple[int, int] = TILE_SHAPE) -> NDArray[np.bool_]:
    return ((xy > BORDER) & (xy < np.array(shape[::-1]) - BORDER)).all(1)


def save_tiles(path: Path, tiles: Iterable[Tile | PageTile]) -> None:
    """Writes a new .npz file, with an array for each field of each tile."""
    arrays = {f"{name}.{number}": value for number, tile in enumerate(tiles) for name, value in vars(tile).items()}
    with path.open("xb") as file:
        np.savez_compressed(file, **arrays)


def load_tiles[AnyTile: (Tile, PageTile)](path: Path, kind: type[AnyTile]) -> list[AnyTile]:
    names = [column.name for column in fields(kind)]
    try:
        with np.load(path) as arrays:
            count = sum(name.startswith("ink.") for name in arrays)
            return [kind(*(arrays[f"{name}.{number}"][()] for name in names)) for number in range(count)]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise MolgraphError(f"{path} is not a file of {kind.__name__} records: {error}") from error
