"""The graph of a whole view while it is being corrected, and the ink that it leaves unexplained."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Script
from molgraph.recognise.drawing import Bond, Drawing, End, Repeat, Site
from molgraph.recognise.split import split

INKED = 80
"""The strength from which a pixel counts as ink."""

# Lengths are in units.
_WIDTHS = {Edge.SINGLE: 0.16, Edge.AROMATIC: 1.0}
_BROAD = 0.5
_OFF_CENTRE = 0.1
"""A slanted bond need not aim at the middle of its letter."""
_STROKE = 0.2
_LONGEST = 4.0
_FROM_INK = 0.95
"""The confidence of a bond that the reader did not see."""


class Draft:
    def __init__(self, drawings: Sequence[Drawing], page: Ink) -> None:
        self.original, self.page, self.unit = drawings, page, drawings[0].unit
        self.sites = [site for drawing in drawings for site in drawing.sites]
        self.bonds = [bond for drawing in drawings for bond in drawing.bonds]
        self.repeats: list[Repeat] = []
        self.rings: list[Site] = []
        self.strokes: list[NDArray[np.complex128]] = []

    def links(self, site: Site) -> list[tuple[Bond, End]]:
        """Its bonds, with their far ends."""
        own = (bond for bond in self.bonds if bond.begin.site is site or bond.end.site is site)
        return [(bond, bond.end if bond.begin.site is site else bond.begin) for bond in own]

    def join(self, one: End, other: End, kind: Edge = Edge.SINGLE, confidence: float = _FROM_INK) -> None:
        is_apart = one.site is not other.site and abs(one.at - other.at) > 1
        if is_apart and all(far.site is not other.site for _, far in self.links(one.site)):
            self.bonds.append(Bond(one, other, kind, confidence))

    def remove(self, site: Site) -> None:
        """With its bonds, whose ink stays explained."""
        for bond, _ in self.links(site):
            self.bonds.remove(bond)
            self.strokes.append(np.array([bond.begin.at, bond.end.at]))
        self.sites.remove(site)

    def residue(self, window: Rect) -> tuple[Ink, Ink]:
        """The ink of a window, and a mask of what the graph explains."""
        inked = np.greater(self.page[window.slices], INKED).view(np.uint8)
        mask = np.zeros_like(inked)
        reach = abs(window.centre - window.corner) + _LONGEST * self.unit
        bonds = [bond for bond in self.bonds if abs(bond.begin.site.at - window.centre) < reach]
        for bond in bonds:
            is_slanted = abs((bond.end.at - bond.begin.at).imag) > _OFF_CENTRE * self.unit
            slack = _OFF_CENTRE if is_slanted and (bond.begin.site.text or bond.end.site.text) else 0
            width = max(2, round((_WIDTHS.get(bond.kind, _BROAD) + slack) * self.unit))
            cv2.line(mask, *_pixels((bond.begin.at, bond.end.at), window), 1, width)
        for stroke in self.strokes:
            cv2.polylines(mask, [np.array(_pixels(stroke, window))], False, 1, round(_STROKE * self.unit) + 1)
        for site in {end.site for bond in bonds for end in bond[:2]}:
            for character in site.characters:
                half = self.unit * (0.25 + 0.32j if character.script == Script.BASE else 0.18 + 0.24j)
                cv2.rectangle(mask, *_pixels((character.at - half, character.at + half), window), 1, cv2.FILLED)
        return inked, mask

    def drawings(self) -> Sequence[Drawing]:
        """Split anew, each with the notation that is nearest to it."""
        half_seen = [(one.sites[0], other.sites[0]) for one in self.original for other in one.maybe_joined]
        drawings = split(self.sites, self.bonds, half_seen, self.unit)
        if not (bonded := [drawing for drawing in drawings if drawing.bonds]):
            return self.original

        def owner(point: complex) -> Drawing:
            return min(bonded, key=lambda drawing: abs(drawing.points - point).min())

        for repeat in self.repeats:
            owner((repeat.opening.at + repeat.closing.at) / 2).repeats.append(repeat)
        for ring in self.rings:
            owner(ring.at).rings.append(ring)
        for stroke in self.strokes:
            owner(stroke.mean()).strokes.append(stroke)
        return drawings


def nearest_end(site: Site, point: complex) -> End:
    """Where on a site a bond from a point would end."""
    letters = [k for k, character in enumerate(site.characters) if character.script == Script.BASE]
    return End(site, min(letters, key=lambda k: abs(site.characters[k].at - point), default=0))


def _pixels(points: Iterable[complex], window: Rect) -> list[tuple[int, int]]:
    return [(round(point.real) - window.x0, round(point.imag) - window.y0) for point in points]
