"""Paints graphs back onto their page."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.drawing import Drawing

# Lengths are in units, or in bond lengths where those are longer.
_HALF_WIDTHS = {Edge.SINGLE: 0.14, Edge.DOUBLE: 0.36, Edge.PARTIAL: 0.36, Edge.TRIPLE: 0.36, Edge.AROMATIC: 0.55}
_WEDGE_HALF_WIDTH = 0.28
_OVERHANG = 0.12
_SMALL_MARK = 0.5
_MARK_RADII = {Mark.ATTACHMENT: 1.0, Mark.BRACKET: 1.3, Mark.FLOATING: 0.2, Mark.VERTEX: 0.2}


def footprint(drawings: Sequence[Drawing], window: Rect, scale: float = 1) -> Ink:
    """A mask of the pixels of a window where drawings may have ink. A `scale` under 1 gives only its core."""
    mask = np.zeros((window.height, window.width), np.uint8)
    corner = np.array([window.x0, window.y0], np.int32)
    for drawing in drawings:
        size = max(drawing.unit, min(drawing.bond_length, 1.5 * drawing.unit))
        for outline in _outlines(drawing, size, scale) - corner:
            cv2.fillConvexPoly(mask, outline, 255)
        for site in drawing.sites:
            if site.mark:
                centre = int(site.at.real) - window.x0, int(site.at.imag) - window.y0
                radius = _SMALL_MARK if site.is_small else _MARK_RADII[site.mark]
                cv2.circle(mask, centre, round(scale * size * radius), 255, cv2.FILLED)
        for stroke in drawing.strokes:
            cv2.polylines(mask, [_pixels(stroke) - corner], False, 255, round(0.3 * size))
        for number in drawing.numbers:
            cv2.rectangle(mask, *(np.reshape(number.grown(1), (2, 2)) - corner).tolist(), 255, cv2.FILLED)
    return mask


def _outlines(drawing: Drawing, size: float, scale: float) -> NDArray[np.int32]:
    """The four corners of each bond and each glyph."""
    bonds, glyphs = _measures(drawing)
    start, end, width = bonds.T
    way = (end - start) / abs(end - start) * size
    across = 1j * way * width * (1 + scale) / 2
    start, end = start - _OVERHANG * way, end + _OVERHANG * way
    at, half = glyphs[:, 0], scale * drawing.unit * glyphs[:, 1]
    around_bonds = [start + across, end + across, end - across, start - across]
    corners = np.hstack([around_bonds, [at - half, at + half.conj(), at + half, at - half.conj()]]).T
    return _pixels(corners)


def _pixels(points: NDArray[np.complex128]) -> NDArray[np.int32]:
    return np.stack([points.real, points.imag], -1).astype(np.int32, order="C")


@lru_cache(maxsize=128)
def _measures(drawing: Drawing) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """Each bond's ends and half width, and each glyph's centre and half diagonal."""
    bonds = [(bond.begin.at, bond.end.at, _HALF_WIDTHS.get(bond.kind, _WEDGE_HALF_WIDTH)) for bond in drawing.bonds]
    glyphs = [
        (at, 0.3 + 0.32j if script else 0.36 + 0.4j) for site in drawing.sites for _, script, at in site.characters
    ]
    return np.array(bonds, complex).reshape(-1, 3), np.array(glyphs, complex).reshape(-1, 2)
