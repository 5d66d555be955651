"""Finds the wedges in outline, and the crossed double bonds, that the reader took for plain double bonds.

It also finds the optional double bonds that are none, and the wavy bonds that leave one's geometry open.
"""

import numpy as np

from molgraph.locate.masks import look_up
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge, Mark
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import HIDDEN, Bond, Drawing

_ALONG = np.array([0.2, 0.5, 0.8])[:, None]
_ACROSS = np.linspace(-0.28, 0.28, 57)
"""In units."""
_BESIDE = np.linspace(0.25, 0.75, 21)[:, None], np.linspace(0.1, 0.36, 14) * np.array([1, -1])[:, None, None]
"""Shares of a bond's length, and units to each side of it."""
_WAVE = np.linspace(0, 1, 25)[:, None], np.linspace(-0.14, 0.14, 41)
_SWING, _GRAIN = 0.011, 0.42
"""The least that makes a wave, in units and in pixels."""
_TAPER = 1.8
_SLACK = 0.15
_WAIST = 0.6
_CONFIDENCE = 0.7
"""It overrules the reader, so further voters are asked."""


def mend_double_bonds(drawing: Drawing, page: Ink) -> None:
    """The two lines of a double bond run side by side. Those of a wedge part evenly, and crossed ones meet halfway."""
    doubles = {
        index: bond
        for index, bond in enumerate(drawing.bonds)
        if bond.kind == Edge.DOUBLE and Mark.VERTEX in (bond.begin.site.mark, bond.end.site.mark)
        if bond.length > 2 * HIDDEN * drawing.unit
    }
    spans = [bond.visible(drawing.unit) for bond in doubles.values()]
    start, end = np.array(spans, complex).reshape(-1, 2).T[..., None, None]
    probes = start + (end - start) * (_ALONG + 1j * _ACROSS * drawing.unit / abs(end - start))
    offsets = np.where(look_up(page, probes) > INKED, _ACROSS, np.nan)
    sides = np.fmin.reduce(offsets, 2), np.fmax.reduce(offsets, 2)
    for (index, bond), left, right in zip(doubles.items(), *sides, strict=True):
        first, middle, last = right - left
        wide = max(first, last)
        is_even = abs(middle - (first + last) / 2) < _SLACK * wide and np.ptp(left + right) < 3 * _SLACK * wide
        if is_even and wide > max(_TAPER * min(first, last), 4 / drawing.unit):
            ends = (bond.begin, bond.end) if last > first else (bond.end, bond.begin)
            drawing.bonds[index] = Bond(*ends, Edge.WEDGE, _CONFIDENCE)
        elif middle < _WAIST * min(first, last):
            drawing.bonds[index] = Bond(bond.begin, bond.end, Edge.CROSSED, bond.confidence)


def mend_partial_bonds(drawing: Drawing, page: Ink) -> None:
    """Beside one there is a broken line, and not the rule of a table. If it is a double bond, ink is left over."""
    along, across = _BESIDE
    for index, bond in enumerate(drawing.bonds):
        if bond.kind == Edge.PARTIAL:
            probes = bond.begin.at + (bond.end.at - bond.begin.at) * (along + 1j * across * drawing.unit / bond.length)
            inked = (look_up(page, probes) > INKED).any(2)
            if inked.all(1).any() and (inked.all(1) == inked.any(1)).all():
                drawing.bonds[index] = bond._replace(kind=Edge.SINGLE)


def mend_wavy_bonds(drawing: Drawing, page: Ink) -> None:
    """So little of one shows between the N and the O of an oxime that the reader may take it for a straight line."""
    doubled = {end.site for bond in drawing.bonds if bond.kind == Edge.DOUBLE for end in bond[:2]}
    for index, bond in enumerate(drawing.bonds):
        sites = bond.begin.site, bond.end.site
        if bond.kind == Edge.SINGLE and not (sites[0].mark or sites[1].mark):
            is_oxime = any(n.text == "N" and n in doubled and "O" in o.text for n, o in (sites, sites[::-1]))
            if is_oxime and _swing(bond, drawing.unit, page) > max(_SWING, _GRAIN / drawing.unit):
                drawing.bonds[index] = Bond(bond.begin, bond.end, Edge.WAVY, _CONFIDENCE)


def _swing(bond: Bond, unit: float, page: Ink) -> float:
    """How far the middle of its stroke strays from a smooth line, as a root mean square in units."""
    if bond.length <= 2 * HIDDEN * unit:
        return 0.0
    (start, end), (along, across) = bond.visible(0.85 * unit), _WAVE
    inked = look_up(page, start + (end - start) * (along + 1j * across * unit / abs(end - start))) > INKED
    rows = np.flatnonzero(inked.any(1) & ~inked[:, [0, -1]].any(1))
    if len(rows) < 0.6 * len(along):
        return 0.0
    middles = inked[rows] @ across / inked[rows].sum(1)
    return float(np.std(middles - np.polyval(np.polyfit(rows, middles, 2), rows)))
