"""Finds straight arrows: a thin shaft with a head that tapers, on one side or both, to one of its ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.findings import ArrowKind
from molgraph.grouping import connected
from molgraph.locate.maps import decimate
from molgraph.locate.masks import box_kernel
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in units.
_SHORTEST = 1.0
_CRACK, _DASH_GAP = 0.12, 0.45
_CLEAR = 0.25
_MEAN_WIDTH = 0.22
_RIM = 3.2
_THICKEST_SHAFT = 0.24
_LONGEST_HEAD = 1.4
_WIDEST_BARB = 0.7
_TWIN_GAP = 0.8
_COARSE_UNIT, _FINE_UNIT = 18, 48
"""In pixels: for finding long strokes, and for looking at each."""


@dataclass(frozen=True)
class Arrow:
    tail: complex
    tip: complex
    box: Rect
    kind: ArrowKind = ArrowKind.SOLID

    @property
    def length(self) -> float:
        return abs(self.tip - self.tail)

    @property
    def way(self) -> complex:
        return (self.tip - self.tail) / self.length

    def runs_by(self, other: "Arrow", gap: float) -> bool:
        middle = (other.box.centre - self.tail) / self.way
        return abs(middle.imag) < gap and 0 < middle.real < self.length


class _Stroke(NamedTuple):
    start: complex
    end: complex
    gap: float
    """How far apart its pieces may be."""


def find_arrows(ink: Ink, unit: float, prose: Sequence[Rect] = ()) -> list[Arrow]:
    """In a page or any part of one. Naming its lines of `prose` saves most of the time."""
    arrows: list[Arrow] = []
    for stroke in _strokes(ink, unit, prose):
        arrow = _arrow(ink, stroke, unit)
        if arrow and not any(known.runs_by(arrow, 0.3 * unit) and abs(known.way - arrow.way) < 0.2 for known in arrows):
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


def _strokes(ink: Ink, unit: float, prose: Sequence[Rect]) -> Iterator[_Stroke]:
    """All that is long and thin: rows of dashes, and then single blots."""
    step = max(1, min(int(unit / _COARSE_UNIT), *ink.shape))
    mask, size = np.greater(decimate(ink, step), 70).view(np.uint8), unit / step
    for line in prose:
        mask[line.scaled(1 / step).slices] = 0
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.array([cv2.boundingRect(contour) for contour in contours], np.int32).reshape(-1, 4)
    for start, end in _dashed(mask, boxes, size):
        yield _Stroke(start * step, end * step, _DASH_GAP)
    for start, end in _dashed(mask.T, boxes[:, [1, 0, 3, 2]], size):
        yield _Stroke(1j * start.conjugate() * step, 1j * end.conjugate() * step, _DASH_GAP)
    lengths = np.hypot(boxes[:, 2], boxes[:, 3])
    for index in np.flatnonzero(lengths > _SHORTEST * size):
        area, rim = -cv2.contourArea(contours[index], True), cv2.arcLength(contours[index], True)
        if (
            0 <= area < _MEAN_WIDTH * size * lengths[index] and rim < _RIM * lengths[index]
        ):  # A hole's area is negative.
            box = Rect.sized(*boxes[index])
            blot = cv2.drawContours(np.zeros_like(mask[box.slices]), [contours[index]], 0, 1, offset=(-box.x0, -box.y0))
            points = cv2.findNonZero(blot).reshape(-1, 2) + box[:2]
            dx, dy, x, y = cv2.fitLine(points, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
            way, centre = complex(dx, dy), complex(x, y)
            along = ((points @ (1, 1j) - centre) / way).real
            yield _Stroke((centre + way * along.min()) * step, (centre + way * along.max()) * step, _CRACK)


def _dashed(mask: Ink, boxes: NDArray[np.int32], unit: float) -> Iterator[tuple[complex, complex]]:
    """The ends of each level row of three dashes or more. A box is its x, y, width and height."""
    x, y, width, height = boxes[(boxes[:, 3] < _THICKEST_SHAFT * unit) & (boxes[:, 2] > boxes[:, 3])].T
    one, other = np.nonzero(abs((y + height // 2) - (y + height // 2)[:, None]) <= 1)
    gaps = x[other] - (x + width)[one]
    pairs = [(one[k], other[k]) for k in np.flatnonzero((gaps >= 0) & (gaps < _DASH_GAP * unit))]
    for row in filter(lambda row: len(row) > 2, connected({index for pair in pairs for index in pair}, pairs)):
        box = Rect(x[row].min(), y[row].min(), (x + width)[row].max(), (y + height)[row].max())
        around = box.grown(_CLEAR * unit) & Rect.of(mask)
        if mask[around.slices].sum() < 1.5 * mask[box.slices].sum():  # Or they are strokes of text.
            yield complex(box.x0, box.centre.imag), complex(box.x1, box.centre.imag)


def _arrow(ink: Ink, stroke: _Stroke, unit: float) -> Arrow | None:
    own, corner, step = _laid_level(ink, stroke, unit)
    inked = np.flatnonzero(own.any(0))
    if len(inked) < 2 or np.ptp(inked) < _SHORTEST * _FINE_UNIT:
        return None
    along = np.arange(inked[0], inked[-1] + 1)
    over, under = (np.interp(along, inked, side[:, inked].argmax(0)) for side in (own, own[::-1]))
    lag = len(along) // 4
    slope = np.median(np.concatenate([over[lag:] - over[:-lag], under[:-lag] - under[lag:]])) / lag
    top, bottom = (np.percentile(edge, 60) for edge in (over - slope * along, under + slope * along))
    barbs = np.array([top + slope * along - over, bottom - slope * along - under])
    shaft = len(own) - top - bottom
    is_shaft = (abs(barbs[:, inked - inked[0]]) < 2.4).all(0) & (own[:, inked].sum(0) > shaft - 2.4)
    if shaft > _THICKEST_SHAFT * _FINE_UNIT or is_shaft.mean() < 0.45:
        return None
    at_start, at_end = (_is_head(barbs[:, ::way], shaft) for way in (1, -1))
    if at_start == at_end:
        return None
    ends = [corner + step * complex(x, top + shaft / 2 + slope * x) for x in (along[0], along[-1])]
    rows, columns = np.nonzero(own)
    kind = ArrowKind.DASHED if np.count_nonzero(np.diff(inked) > 4) > 1 else ArrowKind.SOLID
    return Arrow(ends[at_start], ends[at_end], Rect.spanning(corner + step * (columns + 1j * rows)), kind)


def _laid_level(ink: Ink, stroke: _Stroke, unit: float) -> tuple[NDArray[np.bool_], complex, complex]:
    """A stroke alone in a strip, with where on the page the strip's corner is, and a step along it."""
    step = (stroke.end - stroke.start) / abs(stroke.end - stroke.start) * unit / _FINE_UNIT
    half, margin = round(_WIDEST_BARB * _FINE_UNIT), round(_LONGEST_HEAD * _FINE_UNIT)
    corner = stroke.start - step * complex(margin, half)
    onto = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    size = round(abs((stroke.end - stroke.start) / step)) + 2 * margin, 2 * half + 1
    grey = cv2.warpAffine(ink, onto, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    axis = slice(half - 6, half + 7), slice(margin, -margin)
    strip = np.greater(grey, 0.45 * np.sort(grey[axis].max(0))[-size[0] // 12]).view(np.uint8)
    pieces = cv2.connectedComponents(cv2.dilate(strip, box_kernel(1, stroke.gap * _FINE_UNIT)))[1]
    return (strip > 0) & (pieces == np.bincount(pieces[axis].ravel(), strip[axis].ravel()).argmax()), corner, step


def _is_head(barbs: NDArray[np.float64], shaft: float) -> bool:
    return bool((barbs[:, 0] < 2.4).all()) and any(_tapers(barb, shaft) for barb in barbs)


def _tapers(barb: NDArray[np.float64], shaft: float) -> bool:
    """Whether the ink on one side of a shaft widens steadily from its start, and then falls back."""
    head = barb[: min(round(_LONGEST_HEAD * _FINE_UNIT), round(0.6 * len(barb)))]
    highest = np.maximum.accumulate(head)
    falls = np.flatnonzero((head < 0.5 * highest) & (highest >= max(2, 0.22 * shaft)))
    if not falls.size:
        return False
    widest = int(head[: falls[0]].argmax())
    rise = head[: widest + 1]
    return widest >= max(5, 0.7 * rise[-1]) and np.corrcoef(rise, np.arange(widest + 1))[0, 1] > 0.85
