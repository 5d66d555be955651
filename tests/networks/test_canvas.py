from itertools import combinations

import numpy as np
import pytest

from molgraph.locate.rect import Rect
from molgraph.networks.canvas import CANVAS_PIXELS, pack


def blanks(shapes):
    return [np.broadcast_to(np.uint8(0), shape) for shape in shapes]


def crops(seed):
    return blanks(np.random.default_rng(seed).integers(150, 600, (64, 2)))


@pytest.mark.parametrize("odd", [[], [(1, 1)], [(60_000, 30), (30, 60_000)], [(5400, 5400), (5400, 200)]], ids=str)
def test_every_image_gets_one_tile_with_a_gutter_on_a_canvas_of_bounded_size(odd):
    inks = crops(0) + blanks(odd)
    canvases = list(pack(inks, 32, 16))
    assert sorted(index for canvas in canvases for index in canvas.tiles) == list(range(len(inks)))
    for canvas in canvases:
        whole = Rect(0, 0, *canvas.shape[::-1])
        assert whole.area <= 3 * CANVAS_PIXELS
        assert all(tile & whole == tile and not any(edge % 32 for edge in tile) for tile in canvas.tiles.values())
        assert not any((one.grown(32) & other).area for one, other in combinations(canvas.tiles.values(), 2))


def test_batches_take_few_shapes_and_fill_them():
    batches = [list(pack(crops(seed), 16, 0)) for seed in range(20)]
    assert all(len(canvases) == 1 for canvases in batches)
    assert len({canvas.shape for [canvas] in batches}) <= 4
    assert np.mean([(canvas.owners() >= 0).mean() for [canvas] in batches]) > 0.55
