"""Checks a graph against the ink: what the graph does not explain is a flag, however sure the reader is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import Outlines, box_kernel, long_runs, look_up, outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing
from molgraph.verify.footprint import footprint
from molgraph.verify.lettering import lost_iodines, unit_by_letters
from molgraph.verify.signs import marks_by_open_atoms, second_lines, signs_by_vertices

# Lengths are in units.
_CRACK = 0.1
_SPECK = 0.2
_PUNCTUATION = 0.27
_TOUCHING = 0.06
_SECOND_LINE, _FAR_SECOND_LINE = 0.28, 0.42
_OVERSHOOT = 0.45
_BESIDE = 0.55
_LONG_LINE = 2.2
_NEAR, _REACH = 0.9, 2.0
_CLEAR = 0.25
_DASH = (0.05, 0.45)
_FIRST_DASH, _LAST_DASH = 0.55, 1.3

_CORE = 0.55
_PROBES = np.array([0.16, 0.22, 0.28])[:, None] + 1j * np.linspace(-0.11, 0.11, 25)
"""Short lines across a bond, near its vertex."""


@dataclass(frozen=True)
class Audit:
    box: Rect
    """Tight around the ink that the drawing explains."""
    strays: tuple[Rect, ...]
    """Unexplained ink on the drawing, or where its next atom would be."""
    marginalia: tuple[Rect, ...]
    """Other unexplained ink beside it, which may prove to be a caption."""
    unit: float
    """As the height of its letters gives it."""


def audit(drawing: Drawing, page: Ink, explained: Sequence[Drawing]) -> Audit:
    """`explained` are the other drawings whose ink is accounted for."""
    window = Rect.spanning(drawing.points).grown(_REACH * drawing.unit) & Rect.of(page)
    inked = np.greater(page[window.slices], INKED).view(np.uint8)
    blots = Outlines(inked)
    own = _own_ink(inked, blots, drawing, window)
    left = inked - own
    strays: list[Rect] = []
    marginalia: list[Rect] = []
    atoms = Rect.spanning(drawing.points - window.corner)
    for line, rule in _rules(inked, left, atoms, drawing.unit):
        own[line.slices][rule] = left[line.slices][rule] = 0
        left[_beyond(line, atoms, drawing.unit, left).slices] = 0
        if places := [
            place for place in _second_lines(drawing, line, own, window) if (place & line.moved(window.corner)).area
        ]:
            ruled = np.argwhere(rule) @ np.array([1j, 1]) + line.corner + window.corner
            strays += [place for place in places if place.holds(ruled).any()]
    box = (Rect.around(own.view(bool)) if own.any() else atoms).moved(window.corner)
    if neighbours := [other for other in explained if window.holds(other.points).any()]:
        left &= ~footprint(neighbours, window)

    pieces, specks = _pieces(left, own, drawing.unit)
    strays += _broken_lines(np.array(specks, complex) + window.corner, drawing)
    boxes = list(filter(atoms.grown(_NEAR * drawing.unit).encloses, blots.rects.values()))
    on_page = [rect.moved(window.corner) for rect in boxes]
    marginalia += signs_by_vertices(drawing, boxes, inked, left, window.corner)
    strays += second_lines(drawing, boxes, left, window.corner)
    strays += marks_by_open_atoms(drawing, boxes, left, window.corner)
    strays += lost_iodines(drawing, on_page)
    for piece, gap in pieces:
        piece = piece.moved(window.corner)
        extent = max(piece.width, piece.height) / drawing.unit
        if gap <= max(_TOUCHING, 1.5 / drawing.unit):
            strays.append(piece)
        elif gap < _BESIDE and extent > _PUNCTUATION and not _is_passing_line(piece, drawing):
            (strays if _continues(drawing, piece) else marginalia).append(piece)
    return Audit(box, tuple(strays), tuple(marginalia), unit_by_letters(drawing, on_page))


def has_gap(drawing: Drawing, page: Ink) -> bool:
    """Whether a plain bond breaks off short of a vertex. It may be worn, or a methyl group that only points there."""
    ends = (
        (near.at, far.at)
        for site, links in drawing.neighbours.items()
        for bond, near, far in links
        if site.mark == Mark.VERTEX and bond.kind == Edge.SINGLE and len(links) > 1
    )
    start, end = np.array(list(ends), complex).reshape(-1, 2).T[..., None, None]
    probes = start + (end - start) / abs(end - start) * drawing.unit * _PROBES
    return bool((look_up(page, probes).max(2) <= INKED).any())


def touch(one: Drawing, other: Drawing, page: Ink) -> bool:
    """Whether two drawings share ink, or only a hair lies between them."""
    window = Rect.spanning(one.points).grown(one.unit) & Rect.spanning(other.points).grown(one.unit) & Rect.of(page)
    if not window.area:
        return False
    shared = footprint([one], window) & footprint([other], window)
    return bool((page[window.slices][shared > 0] > INKED).any())


def _own_ink(inked: Ink, blots: Outlines, drawing: Drawing, window: Rect) -> Ink:
    """The ink under a drawing's footprint, less any blot that only grazes it, as an unread superscript does."""
    own = inked & footprint([drawing], window)
    under, in_core = blots.reaching(own, footprint([drawing], window, _CORE))
    for blot in under - in_core:
        blots.paint(blot, own, 0)
    return own


def _rules(inked: Ink, left: Ink, atoms: Rect, unit: float) -> Iterator[tuple[Rect, NDArray[np.bool_]]]:
    """Boxes and masks of the lines that run past both ends of a drawing, such as the rules of a table."""
    span = atoms.grown(_OVERSHOOT * unit) & Rect.of(inked)
    for level, reached in ((True, left[:, span.x0 : span.x1].any(0)), (False, left[span.y0 : span.y1].any(1))):
        if reached.mean() > 0.5:
            runs = long_runs(inked, _LONG_LINE * unit, level)
            mend = box_kernel(3, _CRACK * unit) if level else box_kernel(_CRACK * unit, 3)
            for line in outlines(cv2.dilate(runs, mend)):
                shared = line & span
                if (shared.width == span.width) if level else (shared.height == span.height):
                    yield line, runs[line.slices] > 0


def _beyond(rule: Rect, atoms: Rect, unit: float, window: Ink) -> Rect:
    """The far side of a rule that has all the atoms well to one side: the next cell of a table."""
    whole, inner = Rect.of(window), atoms.grown(_CLEAR * unit)
    if rule.width > rule.height:
        sides = whole._replace(y1=rule.y0), whole._replace(y0=rule.y1)
    else:
        sides = whole._replace(x1=rule.x0), whole._replace(x0=rule.x1)
    return next((side for side in sides if not (side & inner).area), Rect(0, 0, 0, 0))


def _second_lines(drawing: Drawing, rule: Rect, own: Ink, window: Rect) -> Iterator[Rect]:
    """Where a rule would have passed for the second line of a multiple bond that runs along it.

    It may be further off if the bond is short of a line in `own`, which is the window's ink without the rule.
    """
    across = 1 if rule.width < rule.height else 1j
    along = (bond for bond in drawing.bonds if abs(((bond.end.at - bond.begin.at) / across).real) < 0.3 * bond.length)
    reach = round(_FAR_SECOND_LINE * drawing.unit)
    for bond in (bond for bond in along if bond.kind.order > 1):
        middle = (bond.begin.at + bond.end.at) / 2
        section = look_up(own, middle - window.corner + across * np.arange(-reach, reach + 1))
        is_short = np.count_nonzero(section[1:] > section[:-1]) < bond.kind.order
        yield Rect(0, 0, 1, 1).moved(middle).grown(reach if is_short else _SECOND_LINE * drawing.unit)


def _pieces(left: Ink, own: Ink, unit: float) -> tuple[list[tuple[Rect, float]], list[complex]]:
    """Each piece of unexplained ink that is near and more than a speck, with its distance from the explained.

    Also the centre of each that is small enough to be a dash or a rung.
    """
    pieces: list[tuple[Rect, float]] = []
    if not left.any():
        return pieces, []
    joined = Outlines(cv2.morphologyEx(left, cv2.MORPH_CLOSE, box_kernel(_CRACK * unit, _CRACK * unit)))
    extents = {k: max(rect.width, rect.height) / unit for k, rect in joined.rects.items()}
    for number, rect in ((k, rect) for k, rect in joined.rects.items() if extents[k] > _SPECK):
        around = rect.grown(_BESIDE * unit) & Rect.of(own)
        if (explained := own[around.slices]).any():
            piece = np.zeros_like(explained)
            joined.paint(number, piece, 1, around[:2])
            pieces.append((rect, cv2.minMaxLoc(cv2.distanceTransform(1 - explained, cv2.DIST_L2, 3), piece)[0] / unit))
    return pieces, [rect.centre for k, rect in joined.rects.items() if _DASH[0] < extents[k] < _DASH[1]]


def _broken_lines(dashes: NDArray[np.complex128], drawing: Drawing) -> list[Rect]:
    """Rows of three or more that lead away from an atom, as a dashed or hashed bond does that the reader missed."""
    offsets = (dashes - drawing.points[:, None]) / drawing.unit
    lines = []
    for atom in np.flatnonzero((abs(offsets) < _FIRST_DASH).any(1)):
        near = offsets[atom][abs(offsets[atom]) < _LAST_DASH]
        seen = near / (near / abs(near))[:, None]  # Along the way to each in turn.
        in_line = (seen.real > 0) & (abs(seen.imag) < _TOUCHING)
        for row in in_line[in_line.sum(1) >= max(3, len(near) / 2)][:1]:
            if abs(near[row]).min() < _FIRST_DASH:
                lines.append(Rect.spanning(drawing.points[atom] + near[row] * drawing.unit))
    return lines


def _is_passing_line(piece: Rect, drawing: Drawing) -> bool:
    """A rule, a frame or an arrow, unless it is slanted like a long bond."""
    shorter, longer = sorted((piece.width / drawing.unit, piece.height / drawing.unit))
    return longer > _LONG_LINE and (shorter < 0.6 or bool(piece.holds(drawing.points).any()))


def _continues(drawing: Drawing, piece: Rect) -> bool:
    """Whether a piece stands at the free end of a bond, or against a label, but for over or under it."""
    for site, links in drawing.neighbours.items():
        if site.mark and len(links) == 1:
            way = links[0][1].at - links[0][2].at
            if piece.distances(site.at + way / abs(way) * 0.4 * drawing.unit) < 0.25 * drawing.unit:
                return True
        for character in site.characters:
            offset = (piece.centre - character.at) / drawing.unit
            is_next_letter = abs(offset.real) < 0.75 and abs(offset.imag) < 0.4
            if is_next_letter or (abs(offset.imag) < 0.55 and piece.distances(character.at) < 0.48 * drawing.unit):
                return True
    return False
