"""Paints graphs back onto their page."""

from collections.abc import Sequence

import cv2
import numpy as np

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark, Script
from molgraph.recognise.drawing import Drawing

# Lengths are in units, or in bond lengths where those are longer.
_HALF_WIDTHS = {Edge.SINGLE: 0.14, Edge.DOUBLE: 0.36, Edge.TRIPLE: 0.36, Edge.AROMATIC: 0.55}
_WEDGE_HALF_WIDTH = 0.28
_OVERHANG = 0.12
_MARK_RADII = {Mark.ATTACHMENT: 1.0, Mark.BRACKET: 1.3, Mark.FLOATING: 0.2, Mark.VERTEX: 0.2}


def footprint(drawings: Sequence[Drawing], window: Rect, scale: float = 1) -> Ink:
    """A mask of the pixels of a window where drawings may have ink. A `scale` under 1 gives only its core."""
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
        for stroke in drawing.strokes:
            cv2.polylines(mask, [np.array([pixel(point) for point in stroke])], False, 255, round(0.3 * size))
    return mask
