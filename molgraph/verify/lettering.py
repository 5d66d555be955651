"""Measures a drawing's letters in its ink. The locator overrates small ones, and the reader then sees too little."""

from collections.abc import Sequence
from math import sqrt
from statistics import median

import numpy as np

from molgraph.locate.rect import Rect
from molgraph.recognise.classes import USUAL_CAP, Edge, Mark, Script
from molgraph.recognise.drawing import Drawing

# Lengths are in units.
_CAPITAL = (0.18, 0.8)
_AT_AN_END = 0.2
_TALLEST_I = 0.6

_SLENDER = 1.9


def unit_by_letters(drawing: Drawing, pieces: Sequence[Rect]) -> float:
    """The unit that its bonds and capitals give. `pieces` are the boxes of the ink around it."""
    characters = (character for site in drawing.sites for character in site.characters)
    capitals = [at for char, script, at in characters if char.isupper() and script == Script.BASE]
    letters = _at(capitals, pieces, drawing.unit, reach=0) or lost_iodines(drawing, pieces)
    if not letters:
        return drawing.unit
    return sqrt(drawing.bond_length * median(letter.height for letter in letters) / USUAL_CAP)


def lost_iodines(drawing: Drawing, pieces: Sequence[Rect]) -> list[Rect]:
    """Upright strokes that stand apart at the end of a bond. The reader may take one for the rest of that bond."""
    links = (links[0] for site, links in drawing.neighbours.items() if site.mark == Mark.VERTEX and len(links) == 1)
    ends = [near.at for bond, near, far in links if far.site.mark and bond.kind in (Edge.SINGLE, Edge.WAVY)]
    return [
        piece
        for piece in _at(ends, pieces, drawing.unit, _AT_AN_END)
        if _SLENDER * piece.width < piece.height < min(_TALLEST_I * drawing.unit, 0.6 * drawing.bond_length)
    ]


def _at(points: Sequence[complex], pieces: Sequence[Rect], unit: float, reach: float) -> list[Rect]:
    """The pieces of a capital's size that lie within `reach` of a point."""
    least, most = (size * unit for size in _CAPITAL)
    sized = [piece for piece in pieces if least < piece.height < most and piece.width < 2 * most] if points else []
    at = np.array(points, complex)[:, None]
    x0, y0, x1, y1 = np.array([piece.grown(reach * unit) for piece in sized], int).reshape(-1, 4).T
    holds = (x0 <= at.real) & (at.real <= x1) & (y0 <= at.imag) & (at.imag <= y1)
    return [piece for piece, is_held in zip(sized, holds.any(0), strict=True) if is_held]
