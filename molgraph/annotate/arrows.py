"""Finds arrows: a thin shaft with a head that tapers, on one side or both, to one of its ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.annotate.strokes import SHORTEST, THICKEST, Stroke, find_strokes
from molgraph.findings import ArrowKind
from molgraph.grouping import connected
from molgraph.locate.masks import box_kernel
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in units.
_LONGEST_HEAD = 1.4
_WIDEST_BARB = 0.7
_TWIN_GAP = 0.8
_SPECK = 0.3

# These are in the pixels of a strip.
_UNIT = 48
_GRAIN = 2.4
_LEAST_BARB, _LEAST_HEAD = 2, 5


@dataclass(frozen=True)
class Arrow:
    tail: complex
    tip: complex
    box: Rect
    kind: ArrowKind = ArrowKind.SOLID
    first_leg: Stroke | None = None
    """Of one that is bent, from the bend to where it begins. All else is then of its last leg."""

    @property
    def length(self) -> float:
        return abs(self.tip - self.tail)

    @property
    def way(self) -> complex:
        return (self.tip - self.tail) / self.length

    def ray(self, step: int) -> tuple[complex, complex]:
        """Its tip (1) or its beginning (-1), and the way on from there."""
        if step < 0 and (leg := self.first_leg):
            return leg.end, (leg.end - leg.start) / abs(leg.end - leg.start)
        return self.tip if step > 0 else self.tail, step * self.way

    def runs_by(self, other: Arrow, gap: float) -> bool:
        middle = (other.box.centre - self.tail) / self.way
        return abs(middle.imag) < gap and 0 < middle.real < self.length


def find_arrows(ink: Ink, unit: float, prose: Sequence[Rect] = ()) -> list[Arrow]:
    """In a page or any part of one. Naming its lines of `prose` saves most of the time."""
    arrows: list[Arrow] = []
    for arrow in (arrow for legs in find_strokes(ink, unit, prose) for arrow in _headed(ink, legs, unit)):
        if not any(known.runs_by(arrow, 0.3 * unit) and abs(known.way - arrow.way) < 0.2 for known in arrows):
            arrows.append(arrow)
    twins = [
        (one, other)
        for one, other in combinations(arrows, 2)
        if abs(one.way + other.way) < 0.2 and one.runs_by(other, _TWIN_GAP * unit)
    ]
    return [_equilibrium(group) if group[1:] else group[0] for group in connected(arrows, twins)]


def _equilibrium(twins: Sequence[Arrow]) -> Arrow:
    forward = max(twins, key=lambda arrow: arrow.way.real + arrow.way.imag)
    return replace(forward, box=Rect.union(arrow.box for arrow in twins), kind=ArrowKind.EQUILIBRIUM)


def _headed(ink: Ink, legs: Sequence[Stroke], unit: float) -> list[Arrow]:
    """A line that bends or forks is an arrow for each head, if just one of its ends has none."""
    found = {leg: _arrow(ink, leg, unit) for leg in legs}
    arrows, tails = [arrow for arrow in found.values() if arrow], [leg for leg in legs if not found[leg]]
    if len(legs) == 1:
        return arrows
    return [replace(arrow, first_leg=tails[0]) for arrow in arrows] if len(tails) == 1 else []


def _arrow(ink: Ink, stroke: Stroke, unit: float) -> Arrow | None:
    if abs(stroke.end - stroke.start) < _SPECK * unit:
        return None
    own, corner, step = _laid_level(ink, stroke, unit)
    inked = np.flatnonzero(own.any(0))
    if len(inked) < 2 or np.ptp(inked) < SHORTEST * _UNIT:
        return None
    along = np.arange(inked[0], inked[-1] + 1)
    over, under = (np.interp(along, inked, side[:, inked].argmax(0)) for side in (own, own[::-1]))
    lag = len(along) // 4
    slope = np.median(np.concatenate([over[lag:] - over[:-lag], under[:-lag] - under[lag:]])) / lag
    top, bottom = (np.percentile(edge, 60) for edge in (over - slope * along, under + slope * along))
    barbs = np.array([top + slope * along - over, bottom - slope * along - under])
    shaft = len(own) - top - bottom
    is_shaft = (abs(barbs[:, inked - inked[0]]) < _GRAIN).all(0) & (own[:, inked].sum(0) > shaft - _GRAIN)
    if shaft > THICKEST * _UNIT or is_shaft.mean() < 0.45:
        return None
    at_start, at_end = (_is_head(barbs[:, ::way], shaft) for way in (1, -1))
    if at_start == at_end:
        return None
    ends = [corner + step * complex(x, top + shaft / 2 + slope * x) for x in (along[0], along[-1])]
    rows, columns = np.nonzero(own)
    kind = ArrowKind.DASHED if np.count_nonzero(np.diff(inked) > 4) > 1 else ArrowKind.SOLID
    return Arrow(ends[at_start], ends[at_end], Rect.spanning(corner + step * (columns + 1j * rows)), kind)


def _laid_level(ink: Ink, stroke: Stroke, unit: float) -> tuple[NDArray[np.bool_], complex, complex]:
    """A stroke alone in a strip, with where on the page the strip's corner is, and a step along it."""
    step = (stroke.end - stroke.start) / abs(stroke.end - stroke.start) * unit / _UNIT
    half, margin = round(_WIDEST_BARB * _UNIT), round(_LONGEST_HEAD * _UNIT)
    corner = stroke.start - step * complex(margin, half)
    onto = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    size = round(abs((stroke.end - stroke.start) / step)) + 2 * margin, 2 * half + 1
    grey = cv2.warpAffine(ink, onto, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    axis = slice(half - 6, half + 7), slice(margin, -margin)
    strip = np.greater(grey, 0.45 * np.sort(grey[axis].max(0))[-size[0] // 12]).view(np.uint8)
    pieces = cv2.connectedComponents(cv2.dilate(strip, box_kernel(1, stroke.gap * _UNIT)))[1]
    return (strip > 0) & (pieces == np.bincount(pieces[axis].ravel(), strip[axis].ravel()).argmax()), corner, step


def _is_head(barbs: NDArray[np.float64], shaft: float) -> bool:
    return bool((barbs[:, 0] < _GRAIN).all()) and any(_tapers(barb, shaft) for barb in barbs)


def _tapers(barb: NDArray[np.float64], shaft: float) -> bool:
    """Whether the ink on one side of a shaft widens steadily from its start, and then falls back."""
    head = barb[: min(round(_LONGEST_HEAD * _UNIT), round(0.6 * len(barb)))]
    highest = np.maximum.accumulate(head)
    falls = np.flatnonzero((head < 0.5 * highest) & (highest >= max(_LEAST_BARB, 0.22 * shaft)))
    if not falls.size:
        return False
    widest = int(head[: falls[0]].argmax())
    rise = head[: widest + 1]
    return widest >= max(_LEAST_HEAD, 0.7 * rise[-1]) and np.corrcoef(rise, np.arange(widest + 1))[0, 1] > 0.85
