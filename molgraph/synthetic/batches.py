"""Fills a folder with a generator's work."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed
from PIL import Image

from molgraph.errors import MolgraphError
from molgraph.pixels import Pixels
from molgraph.recognise.classes import Edge, Mark
from molgraph.synthetic.generator import Generator, check_look
from molgraph.synthetic.tiles import PageTile, Tile, save_tiles

_BATCH = 2000
_PREVIEW_COLUMNS, _PREVIEW_ROWS = 4, 5
_MASK_COLOURS = {"inside": (0, 120, 255), "arrows": (255, 0, 0), "pluses": (200, 0, 255), "captions": (0, 200, 0)}

Row = tuple[str, str]


def write_folder(
    folder: Path, generator: Generator, counts: dict[str, int], renderer: str | None = None, wear: str | None = None
) -> Iterator[int]:
    """Draws `counts` of tiles, pages and drawings, and yields the size of each batch that is done."""
    if folder.exists() and any(folder.iterdir()):
        raise MolgraphError(f"{folder} is not empty: name a new folder")
    check_look(renderer, wear)
    folder.mkdir(parents=True, exist_ok=True)
    batches = [(kind, range(n)[first : first + _BATCH]) for kind, n in counts.items() for first in range(0, n, _BATCH)]
    workers = Parallel(-1 if sum(counts.values()) > _BATCH else 1, return_as="generator")
    results = workers(delayed(_write)(folder, generator, kind, indices, renderer, wear) for kind, indices in batches)
    answers = []
    for rows, (_, indices) in zip(results, batches, strict=True):
        answers += rows
        yield len(indices)
    if answers:
        with (folder / "drawings.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("image", "smiles"), *answers])


def _write(
    folder: Path, generator: Generator, kind: str, indices: range, renderer: str | None, wear: str | None
) -> list[Row]:
    if kind == "drawings":
        (folder / kind).mkdir(exist_ok=True)
        return [
            _write_drawing(folder, f"{kind}/{i:06}.png", *generator.drawing(i, None, renderer, wear)) for i in indices
        ]
    tiles = [generator.tile(i) for i in indices] if kind == "tiles" else [generator.page_tile(i) for i in indices]
    save_tiles(folder / f"{kind}-{indices.start // _BATCH:05}.npz", tiles)
    if not indices.start:
        Image.fromarray(_contact_sheet(tiles)).save(folder / f"{kind}.png")
    return []


def _write_drawing(folder: Path, name: str, pixels: Pixels, smiles: str) -> Row:
    Image.fromarray(pixels).save(folder / name)
    return name, smiles


def _contact_sheet(tiles: list[Tile] | list[PageTile]) -> Pixels:
    pictures = [
        np.pad(_with_truth(tile), ((1, 1), (1, 1), (0, 0))) for tile in tiles[: _PREVIEW_COLUMNS * _PREVIEW_ROWS]
    ]
    pictures += [np.zeros_like(pictures[0])] * (-len(pictures) % _PREVIEW_COLUMNS)
    return np.vstack([np.hstack(pictures[k : k + _PREVIEW_COLUMNS]) for k in range(0, len(pictures), _PREVIEW_COLUMNS)])


def _with_truth(tile: Tile | PageTile) -> Pixels:
    picture = cv2.cvtColor(255 - tile.ink, cv2.COLOR_GRAY2RGB)
    if isinstance(tile, PageTile):
        for name, colour in _MASK_COLOURS.items():
            share = cv2.resize(getattr(tile, name), tile.ink.shape)[..., None] / 800
            picture = (picture * (1 - share) + share * colour).astype(np.uint8)
        return picture
    marked, points = picture.copy(), tile.xy.astype(int).tolist()
    for first, second, edge in tile.edges:
        cv2.line(marked, points[first], points[second], (0, 200, 0) if edge >= Edge.TEXT else (0, 120, 255), 2)
    for point, node in zip(points, tile.nodes, strict=True):
        cv2.circle(marked, point, 2, (255, 170, 0) if node == Mark.NONE else (255, 0, 0), cv2.FILLED)
    return cv2.addWeighted(picture, 0.5, marked, 0.5, 0)
