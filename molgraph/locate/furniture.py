"""What a page holds besides its drawings: phrases, and straight lines such as table rules and arrows."""

from dataclasses import dataclass

import cv2
import numpy as np

from molgraph.locate.masks import box_kernel, long_runs, outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink

# Lengths are in units.
_WORKING_UNIT = 18
_LINE = 2.2
_SPACE = 0.6
_FLAT = 0.15
_SPECK = 0.27
_PROSE = 9.0
_LEADING = 0.5
_TALLEST_TEXT = 1.5


@dataclass(frozen=True)
class Furniture:
    phrases: list[Rect]
    """Short runs of text that stand alone: captions, table cells, counter-ions."""
    lines: list[Rect]
    texts: list[Rect]
    """All runs of text, prose included."""

    def rules_across(self, box: Rect) -> list[Rect]:
        """The level lines that span a box, above or below it."""
        return [line for line in self.lines if line.x0 <= box.x0 and box.x1 <= line.x1]

    def lies_between(self, one: complex, other: complex, ignored: Rect) -> bool:
        """Whether a line or any text but `ignored` is in the way from one point to another."""
        start, end = (int(one.real), int(one.imag)), (int(other.real), int(other.imag))
        obstacles = self.lines + [text for text in self.texts if not (text & ignored).area]
        return any(cv2.clipLine((rect.x0, rect.y0, rect.width, rect.height), start, end)[0] for rect in obstacles)


def find_furniture(ink: Ink, unit: float) -> Furniture:
    """`ink` is a page with its drawings wiped off."""
    step = max(1, min(int(unit / _WORKING_UNIT), *ink.shape))
    unit /= step
    whole = ink[: len(ink) // step * step, : ink.shape[1] // step * step]
    left = np.greater(cv2.resize(whole, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA), 60).view(
        np.uint8
    )
    if not left.any():
        return Furniture([], [], [])

    rules = [long_runs(left, _LINE * unit, level) for level in (True, False)]
    lines = [line for mask in rules for line in outlines(mask)]
    left[(rules[0] | rules[1]) > 0] = 0
    runs = outlines(cv2.dilate(left, box_kernel(3, _SPACE * unit)))
    runs = [Rect.around(left[run.slices].view(bool)).moved(run.corner) for run in runs]
    runs = [run for run in runs if run.height > _FLAT * unit and max(run.width, run.height) > _SPECK * unit]

    prose = [run.grown(_LEADING * unit) for run in runs if run.width > _PROSE * unit]
    phrases = [run for run in runs if run.height < _TALLEST_TEXT * unit and not any((run & p).area for p in prose)]
    return Furniture(*([rect.scaled(step) for rect in rects] for rects in (phrases, lines, runs)))
