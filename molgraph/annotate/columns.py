"""The order in which a page is read, where some or all of it is set in two columns."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from molgraph.locate.rect import Rect

# Lengths are in page widths.
_PROSE = 0.3
"""A longer line of text is neither a caption nor a reagent."""
_HEADER = 0.11
_SPACE = 0.02
_GUTTERS = np.linspace(0.47, 0.55, 33)
_NEAR_GUTTER = 0.04
_HALF_GUTTER, _CLEAR = 0.015, 0.007
_FEWEST_LINES = 4


def prose_lines(texts: Sequence[Rect], width: int) -> list[Rect]:
    """Joins runs of text into lines, and gives the long ones below the page's header."""
    lines: list[Rect] = []
    for text in sorted(texts):
        at, reach = text.centre.imag, text.x0 - _SPACE * width
        before = next((k for k, line in enumerate(lines) if line.x1 > reach and line.y0 < at < line.y1), None)
        if before is None:
            lines.append(text)
        else:
            lines[before] = Rect.union([lines[before], text])
    return [line for line in lines if line.width > _PROSE * width and line.y0 > _HEADER * width]


class Columns:
    """Between the lines of its columns, a page is one column wherever a figure is in the gutter."""

    def __init__(self, figures: Sequence[Rect], prose: Sequence[Rect], width: int) -> None:
        boxes = np.array([*figures, *prose]).reshape(-1, 4)
        crossings = ((boxes[:, :1] < _GUTTERS * width) & (_GUTTERS * width < boxes[:, 2:3])).sum(0)
        gutter, near = round(np.median(_GUTTERS[crossings == crossings.min()]) * width), _NEAR_GUTTER * width
        narrow = [line for line in prose if min(abs(line.x0 - gutter), abs(line.x1 - gutter)) < near]
        wide = [line for line in prose if line.x0 + near < gutter < line.x1 - near]
        if len(narrow) >= max(_FEWEST_LINES, len(wide)):  # Those that are wide were joined by a line number.
            edge = _HALF_GUTTER * width
            gutter = round(
                np.median([line.x1 + edge if line.x0 < gutter - near else line.x0 - edge for line in narrow])
            )
            halves = [half for line in wide for half in (line._replace(x1=gutter), line._replace(x0=gutter))]
            prose, wide = [*(line for line in prose if line not in wide), *halves], []
        else:
            narrow = []
        wide += [figure for figure in figures if abs(figure.centre.real - gutter) < figure.width / 2 + _CLEAR * width]
        self.gutter, self.prose = gutter, prose
        self._lines = np.sort([line.centre.imag for line in narrow])
        self._wide = set(map(self._stretch, wide)) - {-1}

    def is_wide(self, box: Rect) -> bool:
        return self._stretch(box) in self._wide

    def of(self, boxes: Sequence[Rect]) -> list[list[int]]:
        """The indices of the boxes, column by column, each from the top."""
        found: list[list[int]] = []
        downwards = sorted(range(len(boxes)), key=lambda index: boxes[index].centre.imag)
        for is_wide, stretch in groupby(downwards, lambda index: self.is_wide(boxes[index])):
            sides: tuple[list[int], list[int]] = [], []
            for index in stretch:
                sides[not is_wide and boxes[index].centre.real > self.gutter].append(index)
            found += filter(None, sides)
        return found

    def _stretch(self, box: Rect) -> int:
        """The number of the gap between lines that a box lies in; -1 for one of those lines."""
        before, after = self._lines.searchsorted([box.centre.imag - 1, box.centre.imag + 1])
        return int(before) if before == after else -1
