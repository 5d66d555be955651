"""Tiles for the reader: a drawing or a few, seen through a window."""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.pixels import Ink
from molgraph.recognise.classes import GLYPHS, Mark, Script
from molgraph.recognise.supergraph import Floats
from molgraph.synthetic.clutter import add_clutter
from molgraph.synthetic.dice import Dice, Luck, turn
from molgraph.synthetic.geometry import Points, corners, direction, distance
from molgraph.synthetic.sketch import Sketch, Unreadable
from molgraph.synthetic.style import OVERSAMPLING
from molgraph.synthetic.tiles import TILE_SHAPE, Tile, is_on_tile
from molgraph.synthetic.wear import as_read

_SIZE = OVERSAMPLING * complex(*TILE_SHAPE[::-1])
_INSET = 30 + 30j
_DECOY_DISTANCE = 11
_IS_SIGN = np.array([name in ("+", "-") for name in (*Mark, *GLYPHS)])


def compose_tile(first: Sketch, another: Callable[[], Sketch], luck: Luck) -> Tile:
    """`another` makes one attempt at a neighbour in the same style."""
    dice, (low, high) = luck.free, corners(first.points())
    slack = _SIZE - 2 * _INSET - (high - low)
    placed = [(first, _INSET - low + complex(dice.between(0, slack.real), dice.between(0, slack.imag)))]
    fenced = add_clutter(first, luck.molecule, luck.rendering)
    taken = first.points() + placed[0][1]
    for _ in range(0 if fenced else luck.rendering.weighted({0: 6.5, 1: 2.8, 2: 0.7})):
        with suppress(Unreadable):
            if np.ptp(taken.real) < 0.8 * _SIZE.real or np.ptp(taken.imag) < 0.7 * _SIZE.imag:
                sketch = another()
                placed.append((sketch, _next_to(taken, sketch, dice)))
                taken = np.concatenate([taken, sketch.points() + placed[-1][1]])
    canvas = np.zeros((int(_SIZE.imag), int(_SIZE.real)), np.uint8)
    for sketch, offset in placed:
        sketch.paint(canvas, offset, dice)
    canvas, matrix = _askew(canvas, luck.image)
    return _with_truth(as_read(canvas, first.style, luck.image), placed, matrix, dice)


def _next_to(taken: Points, sketch: Sketch, dice: Dice) -> complex:
    """Slides it towards the open side of the tile until it just clears what is there."""
    style, points = sketch.style, sketch.points()
    step = direction(_SIZE / 2 - taken.mean() + 1e-6) * turn(dice.normal(35)) * style.bond / 2
    room = max(1.6 * style.cap, style.bond * dice.between(0.65, 1.3))
    offset = complex(taken.mean() - points.mean() + 5 * step)
    while distance(taken, points + offset) < room:
        offset += step
    return offset


def _askew(canvas: Ink, dice: Dice) -> tuple[Ink, Points]:
    """Also gives where a step in x, a step in y and the origin go."""
    if not dice.chance(0.25):
        return canvas, np.array([1, 1j, 0])
    degrees, shear = dice.weighted({(1, 0.01): 3, (4, 0.06): 1})
    matrix = cv2.getRotationMatrix2D((_SIZE.real / 2, _SIZE.imag / 2), dice.normal(degrees), 1)
    matrix[0, 1] += dice.normal(shear)
    x, y, origin = matrix[0] + 1j * matrix[1]
    return cv2.warpAffine(canvas, matrix, canvas.shape[::-1]), np.array([x, y, origin + (1 + 1j - x - y) / 2])


def _with_truth(ink: Ink, placed: list[tuple[Sketch, complex]], matrix: Points, dice: Dice) -> Tile:
    keypoints = [(at + offset, node, script) for sketch, offset in placed for at, node, script in sketch.keypoints]
    decoys = [at + offset for sketch, offset in placed for at in sketch.decoys]
    notes = [(glyph.centre + offset, glyph.node) for sketch, offset in placed for glyph in sketch.notes]
    starts = zip(placed, accumulate((len(sketch.keypoints) for sketch, _ in placed), initial=0), strict=False)
    edges = [(a + start, b + start, kind) for (sketch, _), start in starts for a, b, kind in sketch.edges]
    real, unit = np.array([point for point, _, _ in keypoints]), placed[0][0].style.unit
    decoys += [real[dice.whole(0, len(real) - 1)] + dice.heading() * unit * dice.between(0.25, 0.7)]
    decoys = [point for point in decoys if dice.chance(0.4) and distance([point], real) > _DECOY_DISTANCE]
    points, *classes = zip(*keypoints, *((point, Mark.NONE, Script.BASE) for point in decoys), strict=True)
    xy, seen = _on_tile(np.array(points), matrix)
    nodes, scripts = np.array(classes, np.int64)
    for sign in np.flatnonzero(seen & _IS_SIGN[nodes]):  # A charge that has worn away is not there to be read.
        x, y = xy[sign].astype(int)
        seen[sign] = ink[y - 1 : y + 2, x - 1 : x + 2].max() > 40
    joined = np.array(edges, np.int64).reshape(-1, 3)
    joined = joined[seen[joined[:, :2]].all(1)]
    joined[:, :2] = seen.cumsum()[joined[:, :2]] - 1
    note_xy, note_seen = _on_tile(np.array([point for point, _ in notes], complex), matrix)
    note_glyphs = np.array([node for _, node in notes], np.int64)
    return Tile(ink, xy[seen], nodes[seen], scripts[seen], joined, note_xy[note_seen], note_glyphs[note_seen])


def _on_tile(points: Points, matrix: Points) -> tuple[Floats, NDArray[np.bool_]]:
    points = (points.real * matrix[0] + points.imag * matrix[1] + matrix[2]) / OVERSAMPLING
    xy = points[:, None].view(float).astype(np.float32)
    return xy, is_on_tile(xy)
