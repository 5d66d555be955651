"""What stands over and under an arrow, or on either side of an upright one: reagents, as text or drawn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from molgraph.annotate.arrows import Arrow
from molgraph.annotate.flow import Flow, Sort, Token, rows
from molgraph.locate.rect import Rect
from molgraph.text import PageText

# Lengths are in units.
_FIRST_GAP, _FURTHER_GAP = 1.3, 0.9
_OVERHANG = 1.2


class Conditions(NamedTuple):
    above: list[Token]
    below: list[Token]

    @property
    def reagents(self) -> tuple[int, ...]:
        return tuple(sorted(token.drawing for token in self.above + self.below if token.sort == Sort.DRAWING))

    def read(self, text: PageText) -> tuple[str | None, str | None]:
        def lines(side: list[Token]) -> str | None:
            written = rows([token for token in side if token.sort != Sort.DRAWING])
            return "\n".join(filter(None, text.read([Rect.union(one.box for one in row) for row in written]))) or None

        return lines(self.above), lines(self.below)


def find_conditions(arrows: Sequence[Arrow], tokens: Sequence[Token], flow: Flow) -> dict[Arrow, Conditions]:
    """What one arrow points to or from is no reagent, however close it is to another."""
    ends = {flow.pointed_at(arrow, step) for arrow in arrows for step in (-1, 1)}
    free = [token for token in tokens if token.sort not in (Sort.ARROW, Sort.PROSE) and token not in ends]
    corners = np.array([token.box for token in free]).reshape(-1, 4)[:, [[0, 1], [2, 1], [0, 3], [2, 3]]] @ (1, 1j)
    return {arrow: _beside(arrow, free, corners, flow.unit) for arrow in arrows}


def _beside(arrow: Arrow, tokens: Sequence[Token], corners: np.ndarray, unit: float) -> Conditions:
    """The next row's drawings come as close as a reagent, but a level arrow is made as long as its reagents."""
    is_level = abs(arrow.way.real) > abs(arrow.way.imag)
    way = arrow.way * np.sign(arrow.way.real if is_level else arrow.way.imag)
    seen = (corners - (arrow.tail + arrow.tip) / 2) / way / unit
    first, last, half = seen.real.min(1), seen.real.max(1), arrow.length / unit / 2
    is_within = np.maximum(-first, last) < half + _OVERHANG
    is_centred = abs(first + last) / 2 < half * np.where(is_within, 1.1, 0.5)
    may_overhang = np.array([token.sort == Sort.TEXT or not is_level for token in tokens], bool)
    is_along = is_centred & (is_within | may_overhang)
    heights = -seen.imag if is_level else seen.imag
    return Conditions(*([tokens[index] for index in _stack(side, is_along)] for side in (heights, -heights)))


def _stack(heights: np.ndarray, is_along: np.ndarray) -> list[int]:
    """Those that follow each other outwards from the shaft, with no wide gap."""
    near, far = heights.min(1), heights.max(1)
    found, reach = [], _FIRST_GAP
    for index in sorted(np.flatnonzero(is_along & (near + far > 0)).tolist(), key=near.__getitem__):
        if near[index] < reach:
            found.append(index)
            reach = max(reach, far[index] + _FURTHER_GAP)
    return found
