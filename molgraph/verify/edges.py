"""Notices a drawing that runs off its page or image."""

from typing import NamedTuple

from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Mark
from molgraph.recognise.drawing import Drawing, Site

_TOUCHING = 0.02
_NEAR = 0.6
_TRIMMED = 0.35
_SHORT_BOND = 0.8
_VALENCES = {"C": 4, "N": 3, "O": 2, "S": 2}


class Bounds(NamedTuple):
    """What was there to see, and whether someone trimmed it to its ink, so that ink on the edge means nothing."""

    rect: Rect
    trimmed: bool

    @classmethod
    def of(cls, region: Rect, inked: Rect, page: Rect, unit: float) -> "Bounds":
        """`inked` is around all the ink of the page."""
        if region & inked != inked:
            return cls(region, trimmed=False)
        return cls(page, trimmed=sorted(_margins(inked, page))[2] < _TRIMMED * unit)


def is_cut_off(drawing: Drawing, box: Rect, bounds: Bounds) -> bool:
    if not bounds.trimmed and min(_margins(box, bounds.rect)) <= _TOUCHING * drawing.unit:
        return True
    for side in range(4):
        at_edge = [site for site in drawing.sites if _margin_of(site, bounds.rect, side) < _NEAR * drawing.unit]
        if any(_looks_cut(site, drawing) for site in at_edge):
            return True
    return False


def _margins(inner: Rect, outer: Rect) -> tuple[int, int, int, int]:
    return inner.x0 - outer.x0, inner.y0 - outer.y0, outer.x1 - inner.x1, outer.y1 - inner.y1


def _margin_of(site: Site, rect: Rect, side: int) -> float:
    x, y = site.at.real, site.at.imag
    return (x - rect.x0, y - rect.y0, rect.x1 - x, rect.y1 - y)[side]


def _looks_cut(site: Site, drawing: Drawing) -> bool:
    """A stump of a bond, or an end atom that has lost the rest of its label."""
    if len(drawing.neighbours[site]) != 1:
        return False
    if site.mark == Mark.VERTEX:
        return drawing.neighbours[site][0][0].length < _SHORT_BOND * drawing.bond_length
    return [other for other in drawing.sites if _lacks_hydrogen(other, drawing)] == [site]


def _lacks_hydrogen(site: Site, drawing: Drawing) -> bool:
    orders = sum(bond.kind.order for bond, _, _ in drawing.neighbours[site])
    return orders < _VALENCES.get(site.text, 0)
