"""What stands over and under an arrow, or on either side of an upright one: reagents, as text or drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from molgraph.annotate.arrows import Arrow
from molgraph.annotate.flow import Flow, Sort, Token, rows
from molgraph.findings import NOT_READ
from molgraph.locate.masks import outlines
from molgraph.locate.rect import Rect
from molgraph.pixels import Ink
from molgraph.text import PageText

# Lengths are in units.
_GAP, _GAP_OVER = 1.3, 2.2
"""Between an arrow and what is stacked on it. The next row may be close beneath."""
_OVERHANG = 1.2
_LETTER = 0.8


class Conditions(NamedTuple):
    above: list[Token]
    below: list[Token]

    def reagents(self, ink: Ink, unit: float) -> tuple[int, ...]:
        """`ink` has the drawings wiped off, so a blot there that is larger than any letter is one that was not read."""
        tokens = self.above + self.below
        texts = (np.greater(ink[token.box.slices], 70).view(np.uint8) for token in tokens if token.sort == Sort.TEXT)
        is_missed = any(min(blot.width, blot.height) > _LETTER * unit for text in texts for blot in outlines(text))
        return (*sorted(token.drawing for token in tokens if token.sort == Sort.DRAWING), *[NOT_READ] * is_missed)

    def read(self, text: PageText) -> tuple[str | None, str | None]:
        def lines(side: list[Token]) -> str | None:
            written = rows([token for token in side if token.sort != Sort.DRAWING])
            return "\n".join(filter(None, text.read([Rect.union(one.box for one in row) for row in written]))) or None

        return lines(self.above), lines(self.below)


def find_conditions(arrows: Sequence[Arrow], tokens: Sequence[Token], flow: Flow) -> dict[Arrow, Conditions]:
    """What is in line with one arrow is no reagent, however close it is to another."""
    ends = {flow.pointed_at(arrow, step) for arrow in arrows for step in (-1, 1)}
    for row in flow.rows:
        levels = [one.box.centre.imag for one in row if one.sort == Sort.ARROW and one.box.width > one.box.height]
        ends.update(one for one in row for y in levels if abs(one.box.centre.imag - y) < 0.4 * one.box.height)
    free = [token for token in tokens if token.sort not in (Sort.ARROW, Sort.PROSE) and token not in ends]
    corners = np.array([token.box for token in free]).reshape(-1, 4)[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] @ (1, 1j)
    return {arrow: _beside(arrow, free, corners, flow) for arrow in arrows}


def _beside(arrow: Arrow, tokens: Sequence[Token], corners: np.ndarray, flow: Flow) -> Conditions:
    is_level = abs(arrow.way.real) > abs(arrow.way.imag)
    way = arrow.way * np.sign(arrow.way.real if is_level else arrow.way.imag)
    seen = (corners - (arrow.tail + arrow.tip) / 2) / way / flow.unit
    first, last, half = seen.real.min(1), seen.real.max(1), arrow.length / flow.unit / 2
    is_within = np.maximum(-first, last) < half + _OVERHANG
    is_along = is_under = abs(first + last) / 2 < half * np.where(is_within, 1.1, 0.8)
    if is_level and not flow.pointed_at(arrow, 1):  # Its product may be as close beneath it as a reagent, but is wider.
        is_under = is_along & (is_within | np.array([token.sort == Sort.TEXT for token in tokens], bool))
    heights = -seen.imag if is_level else seen.imag
    stacks = _stack(heights, is_along, _GAP_OVER), _stack(-heights, is_under, _GAP)
    return Conditions(*([tokens[index] for index in stack] for stack in stacks))


def _stack(heights: np.ndarray, is_along: np.ndarray, reach: float) -> list[int]:
    """Those that follow each other outwards from the shaft, with no wide gap."""
    near, far = heights.min(1), heights.max(1)
    found = []
    for index in sorted(np.flatnonzero(is_along & (near + far > 0)).tolist(), key=near.__getitem__):
        if near[index] < reach:
            found.append(index)
            reach = max(reach, far[index] + _GAP)
    return found
