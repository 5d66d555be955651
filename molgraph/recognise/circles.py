"""Generic rings: a name in a circle, or in an arc that closes a ring. Each becomes one site."""

import re
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import box_kernel, look_up
from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Mark
from molgraph.recognise.draft import INKED, Draft, nearest_end
from molgraph.recognise.drawing import Drawing, End, Site

_NAME = re.compile(r"(?:[A-EGJ-MQT-Z]|Ar|Het|Cyc?|Ring[A-Z]|[Aa]ryl)[\d']?[a-e]?")
_RAYS = np.exp(2j * np.pi * np.arange(48) / 48)
_ALONG = np.linspace(0, 1, 12, dtype=np.complex128)
_LEAST_ARC = 18
"""In rays."""
_RADIAL = 0.75
"""The cosine of the angle within which a bond leaves a circle, rather than carrying it on."""

# Lengths are in units.
_LARGEST = 2.3
_ON = 0.25
_LONGEST_BOND = 2.0
_LETTER = 0.45


class _LeftOver:
    """The unexplained ink of a window, widened by a pixel."""

    def __init__(self, draft: Draft, window: Rect) -> None:
        inked, explained = draft.residue(window)
        self.mask = np.pad(cv2.dilate(inked & ~explained, box_kernel(3, 3)), 1)
        self.corner, self.unit = window.corner - (1 + 1j), draft.unit

    def holds(self, points: NDArray[np.complex128]) -> NDArray[np.bool_]:
        return look_up(self.mask, points - self.corner) > 0

    def is_line(self, start: complex, end: complex) -> bool:
        is_bond_long = 0.25 < abs(end - start) / self.unit < _LONGEST_BOND
        return is_bond_long and bool(self.holds(start + (end - start) * _ALONG).all())


class _Circle(NamedTuple):
    name: Site
    centre: complex
    radius: float
    arc: NDArray[np.complex128]
    left: _LeftOver


def ring_names(drawing: Drawing) -> list[Site]:
    """The labels that may stand in a circle. With a bond, a C is a carbon."""
    names = (site for site in drawing.sites if site.text and not site.mark and _NAME.fullmatch(site.text))
    return [site for site in names if site.text[0] != "C" or site.text[1:2] == "y" or not drawing.neighbours[site]]


def read_circles(draft: Draft, names: list[Site]) -> None:
    circles = [circle for name in names if (circle := _circle_around(name, draft))]
    for circle in circles:
        _join_the_missed(circle, circles, draft)
        _gather(circle, draft)
    for one, other in combinations(circles, 2):
        way = np.exp(1j * np.angle(other.centre - one.centre))
        if one.left.is_line(one.centre + one.radius * way, other.centre - other.radius * way):
            draft.join(End(one.name), End(other.name))
    for circle in (circle for circle in circles if draft.links(circle.name)):
        draft.rings.append(circle.name)
        draft.strokes.append(circle.centre + circle.radius * np.append(_RAYS, 1))


def _circle_around(name: Site, draft: Draft) -> _Circle | None:
    """Of the circles through three of the points where rays from the name meet ink, the one that most lie on."""
    middle = (name.characters[0].at + name.characters[-1].at) / 2
    clear = _LETTER * draft.unit + abs((name.characters[0].at - middle).real * _RAYS.real)
    rays = middle + _RAYS[:, None] * (clear[:, None] + np.arange(0, _LARGEST * draft.unit, 1 + draft.unit // 40))
    inked = look_up(draft.page, rays) > INKED
    hits = rays[np.arange(len(rays)), inked.argmax(1)][inked.any(1)]
    if len(hits) < _LEAST_ARC:
        return None
    one, other = np.roll(hits, 7) - hits, np.roll(hits, -7) - hits
    areas = (one.conj() * other).imag
    offsets = (one * abs(other) ** 2 - other * abs(one) ** 2) * 0.5j / np.where(areas, areas, 1e-9)
    on = abs(abs(hits - (hits + offsets)[:, None]) - abs(offsets)[:, None]) < 0.03 * draft.unit + 1
    best = (on.sum(1) * (abs(hits + offsets - middle) < 0.5 * abs(offsets))).argmax()
    centre, radius, arc = hits[best] + offsets[best], abs(offsets[best]), hits[on[best]]
    if len(arc) < _LEAST_ARC or abs(centre - middle) >= 0.5 * radius:
        return None
    left = _LeftOver(draft, Rect.spanning(arc).grown((_LONGEST_BOND + 1) * draft.unit) & Rect.of(draft.page))
    arc = arc[left.holds(arc)]
    return _Circle(name, centre, radius + 1, arc, left) if len(arc) >= _LEAST_ARC else None


def _near(circle: _Circle, reach: float, draft: Draft) -> list[Site]:
    reach = circle.radius + reach * draft.unit
    return [site for site in draft.sites if abs(site.at - circle.centre) < reach and site is not circle.name]


def _join_the_missed(circle: _Circle, circles: list[_Circle], draft: Draft) -> None:
    """The reader seldom sees a bond that ends on a circle."""
    for site in _near(circle, _LONGEST_BOND + 1, draft):
        end = nearest_end(site, circle.centre)
        distance = abs(end.at - circle.centre)
        if not 0 < distance - circle.radius < _LONGEST_BOND * draft.unit or any(site is c.name for c in circles):
            continue
        for way in (circle.centre - end.at) / distance * np.exp(1j * np.array([0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3])):
            start, stop = (
                end.at + way * (0.2 if site.mark else 0.5) * draft.unit,
                end.at + way * (distance - circle.radius),
            )
            if circle.left.is_line(start, stop):
                draft.join(end, End(circle.name))
                draft.strokes.append(np.array([start, stop]))
                break


def _gather(circle: _Circle, draft: Draft) -> None:
    """A bond that ends on or in the circle goes to the ring. An atom that the arc reaches is a member, bonded to it."""
    for site in _near(circle, 1.5, draft):
        end, links = nearest_end(site, circle.centre), draft.links(site)
        outward = end.at - circle.centre
        beyond = (abs(outward) - circle.radius) / draft.unit
        is_reached = abs(circle.arc - end.at).min() < (0.4 if site.mark else 0.75) * draft.unit
        if beyond > _ON or not (links or site.mark) or not outward:
            continue
        leaves = [abs(np.cos(np.angle((far.at - end.at) / outward))) > _RADIAL for _, far in links]
        is_free_end = site.mark == Mark.FLOATING or (site.mark == Mark.VERTEX and len(links) == 1 and beyond < -_ON)
        if is_free_end or (site.mark and beyond > -_ON and len(links) < 3 and all(leaves)):
            draft.remove(site)
            for bond, far in links:
                draft.join(far, End(circle.name), bond.kind, bond.confidence)
        elif is_reached and beyond > -2 * _ON:
            draft.join(end, End(circle.name))
