"""Notices a drawing that runs off its page or image.

Where there are margins, ink on the edge says so. But many images are trimmed to their ink, and there the only signs
are what the edge does to bonds and labels.
"""

import re
from collections.abc import Sequence
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Drawing, Site

# Lengths are in units.
_FLUSH = 0.08
_NEAR = 0.55
_STROKE = 0.13
_BROAD_STROKE = 0.28
_HALF_GLYPH = 0.11

_BLUR = 1.5
"""In pixels."""
_SHORT_BOND = 0.85
_FULL_LENGTH = 0.035
"""An end bond within this share of the others' length was drawn so: a cut seldom falls on an atom."""
_WITH_HYDROGEN = re.compile(r"[NO]H\d?|H\d?[NO]")


class Bounds(NamedTuple):
    """What there was to see, and whether it is trimmed to its ink."""

    rect: Rect
    trimmed: bool

    @classmethod
    def of(cls, region: Rect, inked: Rect, page: Rect, unit: float) -> Bounds:
        """`inked` is around all the ink of the page."""
        if region & inked != inked:
            return cls(region, trimmed=False)
        margins = sorted(_margins(inked, page))
        return cls(page, trimmed=margins[1] <= max(3, _FLUSH * unit))


def is_cut_off(drawing: Drawing, box: Rect, page: Ink, bounds: Bounds) -> bool:
    margin = min(_margins(box, bounds.rect))
    if margin > _NEAR * drawing.unit:
        return False
    if (margin <= 0 and not bounds.trimmed) or _has_stump(drawing, page, bounds):
        return True
    is_inside = bounds.rect.grown(-_NEAR * drawing.unit - 1).holds(np.array([site.at for site in drawing.sites]))
    outermost = list(compress(drawing.sites, ~is_inside))
    for side in range(4):
        gaps = {site: _margins_of(site.at, bounds.rect)[side] / drawing.unit for site in outermost}
        if any(gap < _NEAR and _looks_cut(site, drawing) for site, gap in gaps.items()):
            return True
        if _is_open_ring([site for site, gap in gaps.items() if gap < _FLUSH], drawing):
            return True
    return _has_half_glyph(drawing, bounds.rect)


def _margins(inner: Rect, outer: Rect) -> tuple[int, int, int, int]:
    return inner.x0 - outer.x0, inner.y0 - outer.y0, outer.x1 - inner.x1, outer.y1 - inner.y1


def _margins_of(point: complex, rect: Rect) -> tuple[float, ...]:
    return point.real - rect.x0, point.imag - rect.y0, rect.x1 - point.real, rect.y1 - point.imag


def _looks_cut(site: Site, drawing: Drawing) -> bool:
    """A short end of a bond, or an end atom that has lost the rest of its label."""
    if len(drawing.neighbours[site]) != 1:
        return False
    if site.mark == Mark.VERTEX:
        return drawing.neighbours[site][0][0].length < _SHORT_BOND * drawing.bond_length
    shows_hydrogens = site.text == "C" or any(_WITH_HYDROGEN.fullmatch(other.text) for other in drawing.sites)
    return shows_hydrogens and [other for other in drawing.sites if drawing.lacks_hydrogen(other)] == [site]


def _is_open_ring(on_edge: Sequence[Site], drawing: Drawing) -> bool:
    """Whether two bonds from different atoms end close together on the edge, as those of a ring that it cuts do."""
    links = [links[0] for site in on_edge if site.mark and len(links := drawing.neighbours[site]) == 1]
    ends = [(near, far) for bond, near, far in links if abs(bond.length / drawing.bond_length - 1) > _FULL_LENGTH]
    around = {root.site: {root.site, *(far.site for _, _, far in drawing.neighbours[root.site])} for _, root in ends}
    return any(
        one_root.site is not other_root.site
        and around[one_root.site] & around[other_root.site]
        and abs(one.at - other.at) < 2.1 * drawing.bond_length
        for (one, one_root), (other, other_root) in combinations(ends, 2)
    )


def _has_half_glyph(drawing: Drawing, rect: Rect) -> bool:
    capitals = (at for site in drawing.sites for char, _, at in site.characters if char.isupper() and char != "I")
    return any(min(_margins_of(at, rect)) < _HALF_GLYPH * drawing.unit for at in capitals)


def _has_stump(drawing: Drawing, page: Ink, bounds: Bounds) -> bool:
    """Whether ink meets the edge near the drawing, other than a bond or glyph that the image was trimmed to."""
    border = _ink_on_border(page[bounds.rect.slices])[:, None] + bounds.rect.corner
    starts, ends = np.array([(bond.begin.at, bond.end.at) for bond in drawing.bonds]).T
    along = ((border - starts) / (ends - starts)).real.clip(0, 1)
    to_bonds = abs(border - starts - along * (ends - starts)) / drawing.unit
    widths = [_STROKE if bond.kind == Edge.SINGLE else _BROAD_STROKE for bond in drawing.bonds]
    glyphs = np.array([character.at for site in drawing.sites for character in site.characters], complex)
    explained = (to_bonds - _BLUR / drawing.unit < widths).any(1) | (abs(border - glyphs) < _NEAR * drawing.unit).any(1)
    return bool((~(explained & bounds.trimmed) & (to_bonds.min(1) < _NEAR)).any())


def _ink_on_border(page: Ink) -> NDArray[np.complex128]:
    height, width = page.shape
    rows = [np.flatnonzero(page[y] > INKED) + 1j * y for y in (0, height - 1)]
    columns = [x + 1j * np.flatnonzero(page[:, x] > INKED) for x in (0, width - 1)]
    return np.concatenate(rows + columns) + (0.5 + 0.5j)
