"""Checks a graph against the ink: what the graph does not explain is a flag, however sure the reader is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import blots, box_kernel, long_runs
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark, Script
from molgraph.recognise.drawing import Drawing

INKED = 80
"""The strength from which a pixel counts as ink."""

# Lengths are in units.
_CRACK = 0.1
_SPECK = 0.2
_PUNCTUATION = 0.27
_TOUCHING = 0.06
_SECOND_LINE = 0.28
_OVERSHOOT = 0.45
_BESIDE = 0.55
_LONG_LINE = 2.2
_REACH = 2.0
_HALF_WIDTHS = {Edge.SINGLE: 0.14, Edge.DOUBLE: 0.36, Edge.TRIPLE: 0.36, Edge.AROMATIC: 0.55}
_WEDGE_HALF_WIDTH = 0.28
_OVERHANG = 0.12
_CORE = 0.55
_MARK_RADII = {Mark.ATTACHMENT: 1.0, Mark.BRACKET: 1.3, Mark.FLOATING: 0.2, Mark.VERTEX: 0.2}


@dataclass(frozen=True)
class Audit:
    box: Rect
    """Tight around the ink that the drawing explains."""
    strays: tuple[Rect, ...]
    """Unexplained ink on the drawing, or where its next atom would be."""
    marginalia: tuple[Rect, ...]
    """Other unexplained ink beside it, which may prove to be a caption."""


def audit(drawing: Drawing, page: Ink, explained: Sequence[Drawing]) -> Audit:
    """`explained` are the other drawings whose ink is accounted for."""
    window = Rect.spanning(drawing.points).grown(_REACH * drawing.unit) & Rect.of(page)
    inked = np.greater(page[window.slices], INKED).view(np.uint8)
    own = _own_ink(inked, drawing, window)
    left = inked - own
    strays: list[Rect] = []
    marginalia: list[Rect] = []
    for rule in _rules(inked, left, Rect.spanning(drawing.points - window.corner), drawing.unit):
        own[rule] = left[rule] = 0
        strays += [
            place for place in _second_lines(drawing) if rule[(place & window).moved(-window.corner).slices].any()
        ]
    box = Rect.around(own.view(bool)) if own.any() else Rect.spanning(drawing.points - window.corner)
    neighbours = [other for other in explained if not window.distances(other.points).min()]
    if neighbours:
        left &= ~footprint(neighbours, window)
    box = box.moved(window.corner)

    for piece, gap in _pieces(left, own, drawing.unit):
        piece = piece.moved(window.corner)
        extent = max(piece.width, piece.height) / drawing.unit
        if gap <= max(_TOUCHING, 1.5 / drawing.unit):
            strays.append(piece)
        elif gap < _BESIDE and extent > _PUNCTUATION and not _is_passing_line(piece, drawing):
            (strays if _continues(drawing, piece) else marginalia).append(piece)
    return Audit(box, tuple(strays), tuple(marginalia))


def touch(one: Drawing, other: Drawing, page: Ink) -> bool:
    """Whether two drawings share ink, or only a hair lies between them."""
    window = Rect.spanning(one.points).grown(one.unit) & Rect.spanning(other.points).grown(one.unit) & Rect.of(page)
    if not window.area:
        return False
    shared = footprint([one], window) & footprint([other], window)
    return bool((page[window.slices][shared > 0] > INKED).any())


def footprint(drawings: Sequence[Drawing], window: Rect, scale: float = 1) -> Ink:
    """A mask of the pixels of a window where drawings may have ink."""
    mask = np.zeros((window.height, window.width), np.uint8)

    def pixel(point: complex) -> tuple[int, int]:
        return int(point.real) - window.x0, int(point.imag) - window.y0

    for drawing in drawings:
        size = max(drawing.unit, min(drawing.bond_length, 1.5 * drawing.unit))
        for bond in drawing.bonds:
            way = (bond.end.at - bond.begin.at) / bond.length * size
            across = 1j * way * _HALF_WIDTHS.get(bond.kind, _WEDGE_HALF_WIDTH) * (1 + scale) / 2
            start, end = bond.begin.at - _OVERHANG * way, bond.end.at + _OVERHANG * way
            corners = start + across, end + across, end - across, start - across
            cv2.fillConvexPoly(mask, np.array([pixel(corner) for corner in corners]), 255)
        for site in drawing.sites:
            if site.mark:
                cv2.circle(mask, pixel(site.at), round(scale * size * _MARK_RADII[site.mark]), 255, cv2.FILLED)
            for character in site.characters:
                half = scale * drawing.unit * (0.36 + 0.4j if character.script == Script.BASE else 0.3 + 0.32j)
                cv2.rectangle(mask, pixel(character.at - half), pixel(character.at + half), 255, cv2.FILLED)
    return mask


def _own_ink(inked: Ink, drawing: Drawing, window: Rect) -> Ink:
    """The ink under a drawing's footprint, less any blot that only grazes it, as an unread superscript does."""
    count, numbers = cv2.connectedComponents(inked)
    is_own = np.zeros(count, np.uint8)
    is_own[numbers[footprint([drawing], window, _CORE) > 0]] = 1
    own = inked & footprint([drawing], window)
    under = own.view(bool)
    own[under] = is_own[numbers[under]]
    return own


def _rules(inked: Ink, left: Ink, atoms: Rect, unit: float) -> Iterator[NDArray[np.bool_]]:
    """Masks of the lines that run past both ends of a drawing, such as the rules of a table."""
    span = atoms.grown(_OVERSHOOT * unit) & Rect.of(inked)
    for level, reached in ((True, left[:, span.x0 : span.x1].any(0)), (False, left[span.y0 : span.y1].any(1))):
        if reached.mean() > 0.5:
            numbers, lines = blots(long_runs(inked, _LONG_LINE * unit, level))
            for number, line in lines.items():
                if (line & span).width == span.width if level else (line & span).height == span.height:
                    yield numbers == number


def _second_lines(drawing: Drawing) -> list[Rect]:
    """Where a rule would have passed for the second line of a multiple bond."""
    middles = ((bond.begin.at + bond.end.at) / 2 for bond in drawing.bonds if bond.kind.order > 1)
    return [Rect(0, 0, 1, 1).moved(middle).grown(_SECOND_LINE * drawing.unit) for middle in middles]


def _pieces(left: Ink, own: Ink, unit: float) -> Iterator[tuple[Rect, float]]:
    """Each piece of unexplained ink that is more than a speck, and its distance in units from the explained."""
    if not left.any():
        return
    numbers, pieces = blots(cv2.morphologyEx(left, cv2.MORPH_CLOSE, box_kernel(_CRACK * unit, _CRACK * unit)))
    sizable = {number: rect for number, rect in pieces.items() if max(rect.width, rect.height) > _SPECK * unit}
    distance = cv2.distanceTransform(1 - own, cv2.DIST_L2, 3) if sizable else left
    for number, rect in sizable.items():
        yield rect, float(distance[rect.slices][numbers[rect.slices] == number].min()) / unit


def _is_passing_line(piece: Rect, drawing: Drawing) -> bool:
    """A rule, a frame or an arrow, unless it is slanted like a long bond."""
    shorter, longer = sorted((piece.width / drawing.unit, piece.height / drawing.unit))
    return longer > _LONG_LINE and (shorter < 0.6 or not piece.distances(drawing.points).min())


def _continues(drawing: Drawing, piece: Rect) -> bool:
    """Whether a piece stands at the free end of a bond, or against a label."""
    for site, links in drawing.neighbours.items():
        if site.mark and len(links) == 1:
            way = links[0][1].at - links[0][2].at
            if piece.distances(np.array([site.at + way / abs(way) * 0.4 * drawing.unit]))[0] < 0.25 * drawing.unit:
                return True
        for character in site.characters:
            offset = (piece.centre - character.at) / drawing.unit
            is_next_letter = abs(offset.real) < 0.75 and abs(offset.imag) < 0.4
            if is_next_letter or piece.distances(np.array([character.at]))[0] < 0.48 * drawing.unit:
                return True
    return False
