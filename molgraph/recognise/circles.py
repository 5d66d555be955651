"""Generic rings: a name in a circle, or in an arc that closes a ring. Each becomes one site."""

import re
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Mark
from molgraph.recognise.draft import Draft, nearest_end
from molgraph.recognise.drawing import Drawing, End, Site

_NAME = re.compile(r"(?:[A-EGJ-MQT-Z]|Ar|Het|Cyc?|Ring[A-Z]|[Aa]ryl)[\d']?[a-e]?")
_RAYS = np.exp(2j * np.pi * np.arange(48) / 48)
_LEAST_ARC = 0.4
_RADIAL = 0.75
"""The cosine of the angle within which a bond leaves a circle, rather than carrying it on."""

# Lengths are in units.
_LARGEST = 2.8
_ON = 0.25
_LONGEST_BOND = 2.0
_LETTER = 0.45


class _Circle(NamedTuple):
    name: Site
    centre: complex
    radius: float
    arc: NDArray[np.complex128]


def ring_names(drawing: Drawing) -> list[Site]:
    """The labels that may stand in a circle. With a bond, a C is a carbon."""
    names = (site for site in drawing.sites if site.text and not site.mark and _NAME.fullmatch(site.text))
    return [site for site in names if site.text[0] != "C" or site.text[1:2] == "y" or not drawing.neighbours[site]]


def read_circles(draft: Draft, names: list[Site]) -> None:
    circles = [circle for name in names if (circle := _circle_around(name, draft))]
    for circle in circles:
        _join_the_missed(circle, circles, draft)
    for circle in circles:
        _gather(circle, draft)
    for one, other in combinations(circles, 2):
        way = np.exp(1j * np.angle(other.centre - one.centre))
        if _is_line(one.centre + one.radius * way, other.centre - other.radius * way, draft):
            draft.join(End(one.name), End(other.name))
    for circle in (circle for circle in circles if draft.links(circle.name)):
        draft.rings.append(circle.name)
        draft.strokes.append(circle.centre + circle.radius * np.append(_RAYS, 1))


def _left_over(draft: Draft, points: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Whether there is unexplained ink at or beside each point."""
    window = Rect.spanning(points).grown(2) & Rect.of(draft.page)
    if not window.area:
        return np.zeros(points.shape, bool)
    inked, explained = draft.residue(window)
    left = np.pad(cv2.dilate(inked & ~explained, np.ones((3, 3), np.uint8)), 1)
    at = points - window.corner + (1 + 1j)
    return left[at.imag.astype(int).clip(0, len(left) - 1), at.real.astype(int).clip(0, left.shape[1] - 1)] > 0


def _circle_around(name: Site, draft: Draft) -> _Circle | None:
    """Of the circles through three of the points where rays from the name meet ink, the one that most lie on."""
    letters = np.array([character.at for character in name.characters])
    rays = letters.mean() + _RAYS[:, None] * np.arange(0, _LARGEST * draft.unit, 2)
    inked = _left_over(draft, rays) & (abs(rays[..., None] - letters).min(2) > _LETTER * draft.unit)
    hits = rays[np.arange(len(rays)), inked.argmax(1)][inked.any(1)]
    if len(hits) < _LEAST_ARC * len(_RAYS):
        return None
    one, other = np.roll(hits, 7) - hits, np.roll(hits, -7) - hits
    areas = (one.conj() * other).imag
    offsets = (one * abs(other) ** 2 - other * abs(one) ** 2) * 0.5j / np.where(areas, areas, 1e-9)
    on = abs(abs(hits - (hits + offsets)[:, None]) - abs(offsets)[:, None]) < 0.04 * draft.unit + 1.5
    best = on.sum(1).argmax()
    centre, radius = hits[best] + offsets[best], abs(offsets[best])
    is_circle = on[best].sum() >= _LEAST_ARC * len(_RAYS) and abs(centre - letters.mean()) < 0.5 * radius
    return _Circle(name, centre, radius + 1, hits[on[best]]) if is_circle else None


def _is_line(start: complex, end: complex, draft: Draft) -> bool:
    is_bond_long = 0.25 < abs(end - start) / draft.unit < _LONGEST_BOND
    return is_bond_long and bool(_left_over(draft, np.linspace(start, end, 12, dtype=np.complex128)).all())


def _join_the_missed(circle: _Circle, circles: list[_Circle], draft: Draft) -> None:
    """The reader seldom sees a bond that ends on a circle."""
    for site in draft.sites:
        end = nearest_end(site, circle.centre)
        distance = abs(end.at - circle.centre)
        if not 0 < distance - circle.radius < _LONGEST_BOND * draft.unit or any(site is c.name for c in circles):
            continue
        for way in (circle.centre - end.at) / distance * np.exp(1j * np.array([0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3])):
            start, stop = (
                end.at + way * (0.2 if site.mark else 0.5) * draft.unit,
                end.at + way * (distance - circle.radius),
            )
            if _is_line(start, stop, draft):
                draft.join(end, End(circle.name))
                draft.strokes.append(np.array([start, stop]))
                break


def _gather(circle: _Circle, draft: Draft) -> None:
    """A bond that ends on or in the circle goes to the ring. An atom that the arc reaches is a member, bonded to it."""
    for site in [site for site in draft.sites if site is not circle.name]:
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
