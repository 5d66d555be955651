"""Finds the ends of bonds that the reader took for methyl groups, but that are marked as places of attachment."""

import re
from collections.abc import Sequence

import numpy as np

from molgraph.locate.masks import is_spiky, look_up, outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge
from molgraph.recognise.draft import INKED
from molgraph.recognise.drawing import Bond, Drawing, End, Site

_WRITTEN_CARBON = re.compile(r"C|C[HF]2?|[HF]2?C")

# Lengths are in units.
_ASKEW = 0.2
_BACK = np.arange(0, 0.61, 0.05)
"""From the end towards its atom."""
_IS_HEAD, _IS_SHAFT = _BACK < 0.36, _BACK > 0.44
_ROOM_FOR_A_HEAD = 0.8
_PITCH = 0.01
_ACROSS = np.arange(-0.22, 0.221, _PITCH)
_BARBS = 0.07
_BEYOND, _ASTERISK = 0.3, 0.38
_TIMES_THE_SHAFT = 2.3


def attachments(drawing: Drawing, page: Ink) -> list[Site]:
    links = [drawing.neighbours[site][0] for site in drawing.bare_ends]
    marked = [near.site for bond, near, far in links if _is_marked(bond, near, far, drawing, page)]
    return marked + _open(links, drawing.unit)


def _is_marked(bond: Bond, near: End, far: End, drawing: Drawing, page: Ink) -> bool:
    if bond.kind != Edge.SINGLE:
        return False
    way = (near.at - far.at) / bond.length * drawing.unit
    is_long = bond.length > _ROOM_FOR_A_HEAD * drawing.unit
    return _has_asterisk(near.at + way * _BEYOND, drawing, page) or (is_long and _has_head(near.at, way, page))


def _has_head(end: complex, way: complex, page: Ink) -> bool:
    """Whether a stroke ends in an arrowhead or a knob. Ink that reaches further, or is thin, is a neighbour's."""
    probes = end + way * (1j * _ACROSS - _BACK[:, None])
    inked = (look_up(page, probes) > INKED) & Rect.of(page).holds(probes)
    widths = _PITCH * inked.sum(1) * ~inked[:, [0, -1]].any(1)
    head, shaft = np.sort(widths[_IS_HEAD])[-2], widths[_IS_SHAFT].max()
    return bool(shaft and head > max(_TIMES_THE_SHAFT * shaft, shaft + _BARBS))


def _has_asterisk(at: complex, drawing: Drawing, page: Ink) -> bool:
    """One that is too small for the reader, and stands alone."""
    window = Rect(0, 0, 1, 1).moved(at).grown(_ASTERISK * drawing.unit) & Rect.of(page)
    inked = np.greater(page[window.slices], INKED).view(np.uint8)
    pieces = outlines(inked) if window.area else []
    loose = [piece for piece in pieces if Rect.of(inked).grown(-1).encloses(piece)]
    if len(loose) != 1 or len(pieces) > 2 or loose[0].moved(window.corner).holds(drawing.points).any():
        return False
    sign = inked[loose[0].slices]
    return is_spiky(sign) and not _is_cross(sign)


def _is_cross(sign: Ink) -> bool:
    """A plus may be a charge, or part of a reaction."""
    return bool(sign.all(0).any() and sign.all(1).any())


def _open(links: Sequence[tuple[Bond, End, End]], unit: float) -> list[Site]:
    """In a formula whose carbons are written out, a level bond to nothing is no methyl group, nor are its like."""
    ways = [(near.site, far.site.text, (near.at - far.at) / unit) for _, near, far in links if far.site.text]
    if not any(abs(way.imag) < _ASKEW and _WRITTEN_CARBON.fullmatch(label) for _, label, way in ways):
        return []
    return [site for site, _, way in ways if min(abs(way.real), abs(way.imag)) < _ASKEW]
