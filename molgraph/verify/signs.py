"""Notices small marks that change what a drawing means, and that the reader passes over as it does punctuation."""

from cmath import phase
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from molgraph.locate.furniture import Furniture
from molgraph.locate.masks import is_spiky
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Drawing

_IN_A_RING, _ON_A_BOND, _BESIDE = 1.15, 0.1, 0.3
"""In bond lengths: from the ring's atoms, and from the bond."""
_ASKEW = 0.2
"""In radians."""
_OBLONG = 0.45

# Lengths are in units.
_SIGN, _DASH = (0.1, 0.45), (0.08, 0.3)
_MINUS, _ON_A_GLYPH = 0.18, 0.2
_DOT = 0.08
_BY_A_VERTEX, _BY_A_LETTER = 0.45, 0.5
_BRACKET_REACH, _CORNER, _INDEX = 2.0, 0.6, 1.2


def signs_by_vertices(
    drawing: Drawing, pieces: Iterable[Rect], inked: Ink, left: Ink, corner: complex
) -> Iterator[Rect]:
    """Loose pluses, minuses and asterisks among the pieces of a window at `corner`. The graph leaves `left` of it."""
    unit = drawing.unit
    small = [piece for piece in pieces if _SIGN[0] < max(piece.width, piece.height) / unit < _SIGN[1]]
    vertices = np.array([site.at for site in drawing.sites if site.mark == Mark.VERTEX], complex)
    glyphs = np.array([character.at for site in drawing.sites for character in site.characters], complex)
    centres = np.array([piece.centre for piece in small], complex)[:, None] + corner
    distances = abs(centres - vertices) / unit
    is_near = (distances < _BY_A_VERTEX).any(1) | ((distances < _IN_A_RING * drawing.bond_length / unit).sum(1) > 4)
    for piece in compress(small, is_near & (abs(centres - glyphs) > _ON_A_GLYPH * unit).all(1)):
        is_minus = piece.width > max(_MINUS * unit, 3 * piece.height) and left[piece.slices].all(1).any()
        if (is_minus or is_spiky(inked[piece.slices])) and not _is_on_a_bond(piece.centre + corner, drawing):
            yield piece.moved(corner)


def marks_by_open_atoms(drawing: Drawing, pieces: Iterable[Rect], left: Ink, corner: complex) -> list[Rect]:
    """Small marks beside a letter that is short of a bond. It would get a hydrogen for its radical's dot or charge."""
    letters = np.array([site.at for site in drawing.sites if site.text and drawing.lacks_hydrogen(site)], complex)
    small = (piece for piece in pieces if _DOT < max(piece.width, piece.height) / drawing.unit < _SIGN[1])
    loose = (piece.moved(corner) for piece in small if left[piece.slices].any()) if len(letters) else ()
    return [piece for piece in loose if abs(letters - piece.centre).min() < _BY_A_LETTER * drawing.unit]


def second_lines(drawing: Drawing, pieces: Iterable[Rect], left: Ink, corner: complex) -> Iterator[Rect]:
    """Dashes beside the middle of a single bond. In a sharp corner, that is all there is to a double bond's line."""
    small = (piece for piece in pieces if _DASH[0] < max(piece.width, piece.height) / drawing.unit < _DASH[1])
    for piece in (piece for piece in small if left[piece.slices].any()):
        y, x = np.nonzero(left[piece.slices])
        spread = np.mean((x - x.mean() + 1j * (y - y.mean())) ** 2)  # Its angle is twice that of the dash.
        if abs(spread) > _OBLONG * (x.var() + y.var()) and _lies_beside(piece.centre + corner, spread, drawing):
            yield piece.moved(corner)


def _lies_beside(centre: complex, spread: complex, drawing: Drawing) -> bool:
    """On the side to which both ends of the bond turn. A comma stands on the other."""
    for begin, end, *_ in (bond for bond in drawing.bonds if bond.kind == Edge.SINGLE):
        step = end.at - begin.at
        at = (centre - begin.at) / step
        if 0.12 < at.real < 0.88 and _ON_A_BOND < abs(at.imag) < _BESIDE and abs(phase(spread / step**2)) < 2 * _ASKEW:
            turns = ([(far.at - begin.at) / step for *_, far in drawing.neighbours[one.site]] for one in (begin, end))
            return all(any(other.imag / at.imag > 1 for other in others) for others in turns)
    return False


def _is_on_a_bond(point: complex, drawing: Drawing) -> bool:
    """As the rungs of a hashed one are."""
    seen = ((point - bond.begin.at) / (bond.end.at - bond.begin.at) for bond in drawing.bonds)
    return any(0 < at.real < 1 and abs(at.imag) < _ON_A_BOND for at in seen)


def has_indexed_brackets(box: Rect, unit: float, furniture: Furniture) -> bool:
    """Whether brackets around a whole drawing have a count or a charge. With neither, they mark an intermediate."""
    around = box.grown(_BRACKET_REACH * unit)
    uprights = [line for line in furniture.lines if line.height > 0.9 * box.height and around.encloses(line)]
    lefts = [line for line in uprights if line.x1 <= box.x0 + unit / 2]
    for right in (line for line in uprights if line.x0 >= box.x1 - unit / 2):
        if any(abs(left.y0 - right.y0) + abs(left.y1 - right.y1) < _CORNER * unit for left in lefts):
            corners = right.x1 + 1j * np.array([right.y0, right.y1])
            marks = (mark for mark in furniture.texts + furniture.pluses if mark.x1 > right.x1 + _SIGN[0] * unit)
            return any(mark.width < _INDEX * unit and mark.distances(corners).min() < _CORNER * unit for mark in marks)
    return False
