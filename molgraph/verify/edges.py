"""Notices a drawing that runs off its page or image."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Mark
from molgraph.recognise.drawing import Drawing, Site

_TOUCHING = 0.02
_NEAR = 0.6
_FLUSH = 0.08
_TRIMMED = 0.35
_SHORT_BOND = 0.85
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
        margins = sorted(_margins(inked, page))
        return cls(page, trimmed=margins[1] <= max(3, _FLUSH * unit) and margins[2] < _TRIMMED * unit)


def is_cut_off(drawing: Drawing, box: Rect, bounds: Bounds) -> bool:
    if not bounds.trimmed and min(_margins(box, bounds.rect)) <= _TOUCHING * drawing.unit:
        return True
    for side in range(4):
        at_edge = [site for site in drawing.sites if _margin_of(site, bounds.rect, side) < _NEAR * drawing.unit]
        on_edge = [site for site in at_edge if _margin_of(site, bounds.rect, side) < _FLUSH * drawing.unit]
        if any(_looks_cut(site, drawing) for site in at_edge) or _is_open_ring(on_edge, drawing):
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


def _is_open_ring(on_edge: Sequence[Site], drawing: Drawing) -> bool:
    """Whether two bonds from different atoms end close together on the edge, as those of a ring that it cuts do."""
    ends = [links[0][1:] for site in on_edge if site.mark and len(links := drawing.neighbours[site]) == 1]
    return any(
        one_root.site is not other_root.site and abs(one.at - other.at) < 2.1 * drawing.bond_length
        for (one, one_root), (other, other_root) in combinations(ends, 2)
    )


def _lacks_hydrogen(site: Site, drawing: Drawing) -> bool:
    orders = sum(bond.kind.order for bond, _, _ in drawing.neighbours[site])
    return orders < _VALENCES.get(site.text, 0)
