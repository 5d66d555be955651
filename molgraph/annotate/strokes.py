"""Finds what is long and thin, and so may be an arrow: a line, a row of dashes, or the legs of a bent line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.grouping import connected
from molgraph.locate.maps import decimate
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in units.
SHORTEST = 1.0
THICKEST = 0.24
_CRACK, _DASH_GAP = 0.12, 0.45
_CLEAR = 0.25
_MEAN_WIDTH = 0.22
_BEND = 0.55
_RIM, _BENT_RIM = 3.2, 5.0
"""The longest outline, in diagonals of its box. That of a word is longer."""
_WORKING_UNIT = 18


class Stroke(NamedTuple):
    start: complex
    end: complex
    gap: float = _CRACK
    """How far apart its pieces may be."""

    def scaled(self, factor: int) -> Stroke:
        return Stroke(self.start * factor, self.end * factor, self.gap)


def find_strokes(ink: Ink, unit: float, prose: Sequence[Rect]) -> Iterator[list[Stroke]]:
    """For each line, the line itself, or if it bends or forks the legs that lead out to its ends."""
    step = max(1, min(int(unit / _WORKING_UNIT), *ink.shape))
    mask = np.greater(decimate(ink, step), 70).view(np.uint8)
    for line in prose:
        mask[line.scaled(1 / step).slices] = 0
    return ([stroke.scaled(step) for stroke in line] for line in _lines(mask, unit / step))


def _lines(mask: Ink, unit: float) -> Iterator[list[Stroke]]:
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = np.array([cv2.boundingRect(contour) for contour in contours], np.int32).reshape(-1, 4)
    for start, end in _dashed(mask, boxes, unit):
        yield [Stroke(start, end, _DASH_GAP)]
    for start, end in _dashed(mask.T, boxes[:, [1, 0, 3, 2]], unit):
        yield [Stroke(1j * start.conjugate(), 1j * end.conjugate(), _DASH_GAP)]
    lengths = np.hypot(boxes[:, 2], boxes[:, 3])
    for index in np.flatnonzero(lengths > SHORTEST * unit):
        contour = contours[index]
        area, rim = -cv2.contourArea(contour, True), cv2.arcLength(contour, True) / lengths[index]
        if not 0 <= area < _MEAN_WIDTH * unit * lengths[index]:  # A hole's area is negative.
            continue
        if min(cv2.minAreaRect(contour)[1]) > 2.5 * _BEND * unit:
            yield _legs(contour, unit) if rim < _BENT_RIM else []
        elif rim < _RIM:
            yield [_axis(contour)]


def _axis(contour: NDArray[np.int32]) -> Stroke:
    box = Rect.sized(*cv2.boundingRect(contour))
    outline = cv2.drawContours(np.zeros((box.height, box.width), np.uint8), [contour - box[:2]], 0, 1)
    points = cv2.findNonZero(outline).reshape(-1, 2) + box[:2]
    dx, dy, x, y = cv2.fitLine(points, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
    way, centre = complex(dx, dy), complex(x, y)
    along = ((points @ (1, 1j) - centre) / way).real
    return Stroke(centre + way * along.min(), centre + way * along.max())


def _legs(contour: NDArray[np.int32], unit: float) -> list[Stroke]:
    """The outline of a line doubles back at each of its ends."""
    corners = cv2.approxPolyDP(contour, _BEND * unit, True)[:, 0] @ (1, 1j)
    back, on = np.roll(corners, 1) - corners, np.roll(corners, -1) - corners
    ends = np.flatnonzero(abs(np.angle(on * back.conj())) < 0.3)
    return [Stroke(corners[k] + min(back[k], on[k], key=abs), corners[k]) for k in ends]


def _dashed(mask: Ink, boxes: NDArray[np.int32], unit: float) -> Iterator[tuple[complex, complex]]:
    """The ends of each level row of three dashes or more. A box is its x, y, width and height."""
    x, y, width, height = boxes[(boxes[:, 3] < THICKEST * unit) & (boxes[:, 2] > boxes[:, 3])].T
    pitch = 2 * mask.shape[1]  # Places count along the rows of pixels, so that the next dash is found by sorting.
    starts = (y + height // 2).astype(np.int64) * pitch + x
    order, ends = starts.argsort(), starts + width + pitch * np.array([[-1], [0], [1]])
    following = order[starts[order].searchsorted(ends).clip(max=len(x) - 1)]
    gaps = starts[following] - ends
    pairs = [(one, following[shift, one]) for shift, one in np.argwhere((gaps >= 0) & (gaps < _DASH_GAP * unit))]
    for row in filter(lambda row: len(row) > 2, connected({index for pair in pairs for index in pair}, pairs)):
        box = Rect(x[row].min(), y[row].min(), (x + width)[row].max(), (y + height)[row].max())
        around = box.grown(_CLEAR * unit) & Rect.of(mask)
        if mask[around.slices].sum() < 1.5 * mask[box.slices].sum():  # Or they are the strokes of letters.
            yield complex(box.x0, box.centre.imag), complex(box.x1, box.centre.imag)
