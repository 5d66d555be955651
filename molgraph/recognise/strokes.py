"""Finds upright brackets and their subscripts in the ink."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from molgraph.locate.masks import blots, box_kernel, long_runs, outlines
from molgraph.locate.rect import Rect
from molgraph.recognise.draft import Draft
from molgraph.recognise.drawing import Bracket, Inscription

# Lengths are in units.
_LEVEL_LINE = 0.6
_CROSSING = 0.4
_SHORTEST = 0.4
_THICKEST = 0.2
_SMOOTH = 0.05
_LEAN = 0.035
_GLYPH = (0.14, 0.8)
_SPACE = 0.25


@dataclass(frozen=True, eq=False)
class Stroke:
    bracket: Bracket
    path: NDArray[np.complex128]
    """From top to bottom."""


class Residue:
    """The ink that is neither a bond nor a label, nor a level line, which may be a bond that the reader missed."""

    def __init__(self, draft: Draft, window: Rect) -> None:
        self.window, self.unit, self.page = window, draft.unit, draft.page
        inked, explained = draft.residue(window)
        self.level = long_runs(inked, _LEVEL_LINE * self.unit, level=True)
        erased = explained | self.level
        left = inked & ~erased
        bridged = cv2.morphologyEx(left, cv2.MORPH_CLOSE, box_kernel(_CROSSING * self.unit, 1))
        bridged = cv2.dilate(left, box_kernel(_CROSSING * self.unit, 3)) & erased & inked | bridged & erased | left
        self.left, (self.numbers, self.pieces) = left.view(bool), blots(bridged)

    @cached_property
    def _level_lines(self) -> list[Rect]:
        return [line.moved(self.window.corner) for line in outlines(self.level)]

    @cached_property
    def _unbridged(self) -> tuple[np.ndarray, dict[int, Rect]]:
        return blots(self.left.view(np.uint8))

    def strokes(self) -> Iterator[Stroke]:
        """The thin, smooth pieces whose ends both turn to one side."""
        for number, box in self.pieces.items():
            ink = (self.numbers[box.slices] == number) & self.left[box.slices]
            rows = np.flatnonzero(ink.any(1))
            if len(rows) < 6 or np.ptp(rows) < _SHORTEST * self.unit:
                continue
            widths = ink[rows].sum(1)
            xs = ink[rows] @ np.arange(box.width) / widths
            height = 2 * (rows - rows[0]) / np.ptp(rows) - 1
            shaft = abs(height) < 0.8
            if shaft.sum() < 4 or np.median(widths) > _THICKEST * self.unit or np.ptp(xs) > 0.45 * np.ptp(rows):
                continue
            curve = np.polynomial.Polynomial.fit(height[shaft], xs[shaft], 2)
            leans = (np.array([xs[:3].mean(), xs[-3:].mean()]) - curve(0)) / self.unit
            side = np.sign(leans.sum())
            is_smooth = np.quantile(abs(xs - curve(height))[shaft], 0.9) < _SMOOTH * self.unit
            if is_smooth and abs(leans.mean()) > _LEAN and (leans * side).min() > -_LEAN:
                path = xs + 1j * rows + box.corner + self.window.corner
                middle = curve(0) + box.x0 + self.window.x0 + 0.5j * (path[0] + path[-1]).imag
                yield Stroke(Bracket(middle, complex(side), np.ptp(rows) / 2), path)

    def level_lines(self, bracket: Bracket) -> Iterator[Rect]:
        """Those that run through a bracket."""
        for line in self._level_lines:
            is_abreast = abs(line.centre.imag - bracket.at.imag) < bracket.reach + 0.1 * self.unit
            if is_abreast and line.x0 + 1 < bracket.at.real < line.x1 - 1 and line.height < 0.3 * self.unit:
                yield line

    def subscript(self, closing: Bracket, taken: list[Bracket]) -> Inscription | None:
        """The row of small pieces that starts at the foot of a closing bracket."""
        foot = closing.at + 1j * closing.reach - self.window.corner
        numbers, pieces = self._unbridged
        shafts = np.array([bracket.at - self.window.corner for bracket in taken])
        row: dict[int, Rect] = {}
        for number, piece in sorted(pieces.items(), key=lambda item: item[1].x0):
            offset = (complex(piece.x0, piece.centre.imag) - foot) / self.unit
            reach = (max(box.x1 for box in row.values()) - foot.real) / self.unit + _SPACE if row else 0.5
            is_stroke = (abs(shafts.real - piece.centre.real) < 0.1 * self.unit).any() and offset.imag < 0
            is_glyph = piece.height < _GLYPH[1] * self.unit and (row or piece.height > _GLYPH[0] * self.unit)
            if is_glyph and not is_stroke and -0.12 < offset.real < reach and -0.35 < offset.imag < 0.55:
                row[number] = piece
        while row and [*row.values()][-1].height < _GLYPH[0] * self.unit:  # The full stop of a sentence.
            row.popitem()
        if not row:
            return None
        box = Rect.union(row.values())
        ink = np.where(np.isin(numbers[box.slices], list(row)), self.page[box.moved(self.window.corner).slices], 0)
        return Inscription(box.moved(self.window.corner), ink)
