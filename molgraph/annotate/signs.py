"""Sorts what is on a page into what takes part in its schemes, what stands by their arrows, and the rest."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from molgraph.annotate.arrows import find_arrows
from molgraph.annotate.columns import Columns, prose_lines
from molgraph.annotate.conditions import find_conditions
from molgraph.annotate.flow import Flow, Sort, Token
from molgraph.annotate.layout import Layout
from molgraph.locate.rect import Rect

# Lengths are in units.
NEAR = 2.5
PLUS_REACH = 6.0
_GUTTER = 0.6
_WIDEST_LABEL = 2.0
TOUCHING = 0.6


class Signs:
    def __init__(self, page: Layout) -> None:
        self._unit, self._drawn = page.unit, [compound.box for compound in page.compounds]
        width = page.ink.shape[1]
        prose = prose_lines(page.furniture.texts, width)
        ink = page.text.ink.copy()
        for box in self._drawn:  # What is wiped off around a drawing can cut an arrow in two.
            ink[box.slices] = page.ink[box.slices]
        arrows = [arrow for arrow in find_arrows(ink, page.unit, prose) if self._is_apart(arrow.box)]
        self.arrows = {Token(Sort.ARROW, arrow.box): arrow for arrow in arrows}
        self._columns = Columns([*self._drawn, *(arrow.box for arrow in arrows)], prose, width)

        tokens = [Token(Sort.DRAWING, box, index) for index, box in enumerate(self._drawn)]
        tokens += [*self.arrows, *(Token(Sort.PROSE, line) for line in self._columns.prose)]
        taken = [token.box for token in tokens]
        tokens += [Token(Sort.PLUS, box) for box in self._free(page.furniture.pluses, taken) if self._adds(box)]
        self.flow = Flow(tokens, self._columns, page.unit)
        if arrows:
            tokens += [Token(Sort.TEXT, box) for box in self._free(page.furniture.texts, taken)]
            self.conditions = find_conditions(arrows, tokens, self.flow)
            aside = {token for conditions in self.conditions.values() for side in conditions for token in side}
            tokens = [token for token in tokens if token not in aside]
            signs = [token.box for token in tokens if token.sort in (Sort.ARROW, Sort.PLUS)]
            tokens = [token for token in tokens if token.sort != Sort.TEXT or self._names_compound(token.box, signs)]
            self.flow = Flow(tokens, self._columns, page.unit)

    def _is_apart(self, arrow: Rect) -> bool:
        """An arrow within a drawing is a bond, or points at an atom."""
        return all((arrow & drawing).area < 0.7 * arrow.area for drawing in self._drawn)

    def _adds(self, plus: Rect) -> bool:
        return any(plus.gap(drawing) < PLUS_REACH * self._unit for drawing in self._drawn)

    def _free(self, boxes: Sequence[Rect], taken: Sequence[Rect]) -> list[Rect]:
        """Those that are neither part of something else nor line numbers."""
        centres = np.array([box.centre for box in boxes], complex)
        is_free = ~np.any([other.holds(centres) for other in taken], axis=0)
        return [
            box
            for box in compress(boxes, is_free)
            if abs(box.centre.real - self._columns.gutter) > _GUTTER * self._unit or self._columns.is_wide(box)
        ]

    def _names_compound(self, text: Rect, signs: Sequence[Rect]) -> bool:
        """Whether it is just before or after a sign, and neither a drawing's label nor what is left of its ink."""
        level = (sign for sign in signs if sign.width > 0.7 * sign.height and text.y0 < sign.centre.imag < text.y1)
        if all(sign.gap(text) > NEAR * self._unit for sign in level):
            return False
        least = NEAR if text.width < _WIDEST_LABEL * self._unit else TOUCHING
        return all(text.gap(drawing) > least * self._unit for drawing in self._drawn)
