"""What a page holds besides its drawings: text, rules and arrows, plus signs and dots."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from molgraph.locate.maps import decimate
from molgraph.locate.masks import box_kernel, long_runs, outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in units.
_WORKING_UNIT = 18
_LINE = 2.2
_SHORT_ARROW = 1.1
_SPACE = 0.6
_WIDE_SPACE = 1.1
_FLAT = 0.15
_DOT = (0.1, 0.4)
_SPECK = 0.27
_PLUS = (0.2, 1.5)
_PROSE = 9.0
_LEADING = 0.5
_TALLEST_TEXT = 1.5


@dataclass(frozen=True)
class Furniture:
    lines: list[Rect] = field(default_factory=list)
    """Level or upright: rules and arrows."""
    pluses: list[Rect] = field(default_factory=list)
    dots: list[Rect] = field(default_factory=list)
    texts: list[Rect] = field(default_factory=list)
    """All other runs of ink, prose included."""
    phrases: list[Rect] = field(default_factory=list)
    """The short texts that stand alone: captions, table cells, counter-ions."""

    def rules_over(self, box: Rect) -> list[Rect]:
        return [line for line in self.lines if line.x0 <= box.x0 and box.x1 <= line.x1 and line.y0 < box.y0]


def find_furniture(ink: Ink, unit: float) -> Furniture:
    """`ink` is a page with its drawings wiped off."""
    step = max(1, min(int(unit / _WORKING_UNIT), *ink.shape))
    left, found = np.greater(decimate(ink, step), 60).view(np.uint8), Furniture()
    if not left.any():
        return found

    rules = [long_runs(left, _LINE * unit / step, level) for level in (True, False)]
    found.lines.extend(line.scaled(step) for mask in rules for line in outlines(mask))
    left[(rules[0] | rules[1]) > 0] = 0
    for run in outlines(cv2.dilate(left, box_kernel(3, _SPACE * unit / step))):
        run = Rect.around(left[run.slices].view(bool)).moved(run.corner)
        if _is_plus(ink, run.scaled(step), unit):
            found.pluses.append(run.scaled(step))
        elif (kind := _sort(left[run.slices], unit / step, found)) is not None:
            kind.append(run.scaled(step))

    prose = [text.grown(_LEADING * unit) for text in found.texts if text.width > _PROSE * unit]
    short = (text for text in found.texts if text.height < _TALLEST_TEXT * unit)
    found.phrases.extend(text for text in short if not any((text & line).area for line in prose))
    return found


def is_in_prose(phrase: Rect, furniture: Furniture, unit: float) -> bool:
    """Whether it makes a long line with the text on either side of it."""
    line, level = phrase, [text for text in furniture.texts if text.y0 < phrase.centre.imag < text.y1]
    for text in sorted(level, key=phrase.gap):
        line = Rect.union([line, text]) if line.gap(text) < _WIDE_SPACE * unit else line
    return line.width > 2 * _PROSE * unit


def _sort(run: Ink, unit: float, furniture: Furniture) -> list[Rect] | None:
    """Where a run of ink belongs, by its shape; nowhere if it is a speck."""
    height, width = (side / unit for side in run.shape)
    is_square = 0.75 < width / height < 1.33
    if is_square and _DOT[0] < height < _DOT[1] and run.mean() > 0.7:
        return furniture.dots
    if height <= _FLAT or max(height, width) <= _SPECK:
        return None
    if _middle(run.mean(1)).max() > 0.9 and width > _SHORT_ARROW and run.mean() < 0.45:
        return furniture.lines
    return furniture.texts


def _is_plus(ink: Ink, run: Rect, unit: float) -> bool:
    """At full size: those of US schemes are no larger than a speck, and one pixel thick."""
    if not _PLUS[0] * unit < max(run.width, run.height) < _PLUS[1] * unit:
        return False
    mark = ink[(run.grown(abs(run.width - run.height) / 2) & Rect.of(ink)).slices] > 70
    mark = mark[Rect.around(mark).slices]
    if min(mark.shape) < max(3, 0.7 * max(mark.shape)):
        return False
    arm = max(1, min(mark.shape) // 4)
    ends = np.r_[:arm, -arm:0]
    return (
        not mark[np.ix_(ends, ends)].any()
        and all(_middle(side).any(0).all() for side in (mark, mark.T))
        and bool(mark.mean() < 0.6)
    )


def _middle(values: np.ndarray) -> np.ndarray:
    return values[len(values) // 3 : len(values) - len(values) // 3]


def crosses(rect: Rect, one: complex, other: complex) -> bool:
    """Whether a rectangle is in the way from one point to another."""
    start, end = (int(one.real), int(one.imag)), (int(other.real), int(other.imag))
    return cv2.clipLine((rect.x0, rect.y0, rect.width, rect.height), start, end)[0]
