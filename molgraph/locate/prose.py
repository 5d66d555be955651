"""A cheap first look that passes over running text, which is most of a patent.

It only chooses where the locator looks, and errs towards looking: whatever is not plainly a line of text gets a window.
"""

import cv2
import numpy as np

from molgraph.locate.masks import box_kernel, outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in pixels of a page that is 1,000 high.
_SMALLEST_PAGE = 500
_WORD = 24
_LONG_LINE = 110
_LEADING = 32
_ASCENDER = 5
_TALLEST_LINE = 17
_BOND = 11
_STROKE = 3
_CONTEXT = 32

_STEP = 4
"""Lines are found on a copy that is this many times narrower."""
_INKED = 30
"""A hairline is no stronger than this on the shrunken page."""
_DENSE = 40
"""Type is at least this dark along a line, on average. A row of rings is not."""


def windows(page: Ink) -> list[Rect]:
    """Rectangles around all that may be a drawing, apart from one another."""
    if min(page.shape) < _SMALLEST_PAGE:
        return [Rect.around(page > 0)] if page.any() else []
    left = np.greater(page, _INKED).view(np.uint8) & ~_prose(page)
    pieces = outlines(cv2.dilate(left, box_kernel(3, _WORD / 3)))
    return _apart([piece.grown(_CONTEXT) & Rect.of(page) for piece in pieces if not _is_words(left[piece.slices])])


def _prose(page: Ink) -> Ink:
    """A mask of the long lines of type that have another above or below them."""
    narrow = cv2.resize(page, None, fx=1 / _STEP, fy=1, interpolation=cv2.INTER_AREA)
    dense = np.greater(cv2.blur(narrow, (_WORD // _STEP, 1)), _DENSE).view(np.uint8)
    dense = cv2.morphologyEx(dense, cv2.MORPH_CLOSE, box_kernel(1, _WORD / _STEP))
    runs = outlines(cv2.morphologyEx(dense, cv2.MORPH_OPEN, box_kernel(3, _LONG_LINE / _STEP)))
    lines = [Rect(run.x0 * _STEP, run.y0, run.x1 * _STEP, run.y1) for run in runs if run.height < _TALLEST_LINE]
    x0, y0, x1, y1 = np.array(lines, int).reshape(-1, 4).T
    is_near = (x0 < x1[:, None]) & (x0[:, None] < x1) & (abs(y0 - y0[:, None]) < _LEADING + y1 - y0)
    mask = np.zeros_like(page)
    for line, neighbours in zip(lines, is_near.sum(1), strict=True):
        if neighbours > 1:
            mask[(line.grown(_ASCENDER) & Rect.of(page)).slices] = 1
    return mask


def _is_words(piece: Ink) -> bool:
    """One line high, with no stretch that is a single thin stroke, as a bond is. A level rule also passes."""
    if not _ASCENDER < len(piece) <= _TALLEST_LINE:
        return len(piece) <= _ASCENDER
    thickness = piece.sum(0)
    return bytes([True] * _BOND) not in ((thickness > 0) & (thickness <= _STROKE)).tobytes()


def _apart(rects: list[Rect]) -> list[Rect]:
    kept: list[Rect] = []
    for rect in rects:
        while overlapped := [other for other in kept if (other & rect).area]:
            kept, rect = [other for other in kept if other not in overlapped], Rect.union([rect, *overlapped])
        kept.append(rect)
    return kept
