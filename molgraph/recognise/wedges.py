"""Tells solid wedges from hashed ones in the page's own pixels. At the reader's scale, fine hashes run together."""

import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import look_up
from molgraph.pixels import Ink
from molgraph.recognise.classes import Edge
from molgraph.recognise.drawing import Bond, Drawing

_HASHED = {Edge.WEDGE: Edge.HASH, Edge.BOLD: Edge.HASHED}
_ACROSS = np.linspace(-0.04, 0.04, 7)
"""In units."""
_FROM = 0.3
"""The share of a wedge that is too narrow to tell."""
_STEP = 0.5
"""In pixels."""
_RIPPLE = 22
"""In strengths of ink, to each side of the mean."""
_LEAST_RUNGS, _EVEN = 4, 0.3
_GREY, _SOLID = 160, 235
_CONFIDENCE, _DOUBT = 0.9, 0.7


def mend_wedges(drawing: Drawing, page: Ink) -> None:
    for index, bond in enumerate(drawing.bonds):
        if bond.kind in (*_HASHED, Edge.HASH) and len(core := _core(bond, drawing.unit, page)):
            drawing.bonds[index] = _mended(bond, core)


def _mended(bond: Bond, core: NDArray[np.uint8]) -> Bond:
    """Hashes that have no gaps are in doubt, and so is a grey wedge: it may have hashes finer than the pixels."""
    doubted, strongest = bond._replace(confidence=min(bond.confidence, _DOUBT)), core.max(1)
    if bond.kind == Edge.HASH:
        return doubted if strongest.min() > _SOLID and not _has_rungs(core.mean(1)) else bond
    if core.min() > _SOLID or _is_hollow(core):
        return bond
    if _has_rungs(core.mean(1)):
        return bond._replace(kind=_HASHED[bond.kind], confidence=_CONFIDENCE)
    return doubted if np.median(strongest) < _GREY else bond


def _is_hollow(core: NDArray[np.uint8]) -> bool:
    first, *inner, last = core.mean(0)
    fullest = core[len(core) // 2 :].mean(1).max()
    return bool(min(inner) < 0.8 * min(first, last) or fullest <= 0.6 * core.max())


def _core(bond: Bond, unit: float, page: Ink) -> NDArray[np.uint8]:
    """The ink along its middle, in rows across it."""
    start, end = bond.visible(unit)
    way = (bond.end.at - bond.begin.at) / bond.length
    length = ((end - start) / way).real
    along = np.arange(_FROM * length, 0.92 * length, _STEP)[:, None]
    return look_up(page, start + way * (along + 1j * unit * _ACROSS))


def _has_rungs(strengths: NDArray[np.float64]) -> bool:
    """Whether the ink comes and goes at an even pitch, as wear does not make it."""
    swings = strengths - strengths.mean()
    places = np.flatnonzero(abs(swings) > _RIPPLE)
    is_dark = swings[places] > 0
    pitches = np.diff(places[1:][is_dark[1:] & ~is_dark[:-1]])
    if len(pitches) < _LEAST_RUNGS - 1:
        return False
    usual = np.median(pitches)
    return bool(np.mean(abs(pitches - usual) <= max(1, _EVEN * usual)) > 0.7 and pitches.sum() > len(strengths) / 2)
