"""What comes before and after each drawing, arrow and plus sign: in line with it, or else in reading order."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from molgraph.annotate.arrows import Arrow
from molgraph.annotate.columns import Columns
from molgraph.findings import NOT_READ
from molgraph.grouping import connected
from molgraph.locate.furniture import crosses
from molgraph.locate.rect import Rect

# Lengths are in units.
_REACH = 14.0
_SLACKS = (0.0, 0.8)


class Sort(Enum):
    DRAWING = auto()
    TEXT = auto()
    """A reagent, a compound that is only named, or a drawing that was not read."""
    ARROW = auto()
    PLUS = auto()
    PROSE = auto()


class Token(NamedTuple):
    sort: Sort
    box: Rect
    drawing: int = NOT_READ

    @property
    def is_compound(self) -> bool:
        return self.sort in (Sort.DRAWING, Sort.TEXT)


class Flow:
    """A `step` is 1 for forwards and -1 for backwards."""

    def __init__(self, tokens: Sequence[Token], columns: Columns, unit: float) -> None:
        self.unit = unit
        found = [[tokens[index] for index in column] for column in columns.of([token.box for token in tokens])]
        self._column = {token: column for column in found for token in column}
        self.rows = [row for column in found for row in rows(column)]
        self.order = [token for row in self.rows for token in row]

    def in_line(self, token: Token, start: complex, way: complex) -> Token | None:
        """The first thing in a token's column that a line from `start` meets, or else passes closely."""
        end = start + way * _REACH * self.unit
        ahead = [one for one in self._column[token] if one != token and ((one.box.centre - start) / way).real > 0]
        met = {
            one: float(one.box.distances(start)) + 2 * slack * self.unit
            for slack in reversed(_SLACKS)
            for one in ahead
            if crosses(one.box.grown(slack * self.unit), start, end)
        }
        return min(met, key=met.__getitem__, default=None)

    def pointed_at(self, arrow: Arrow, step: int) -> Token | None:
        return self.in_line(Token(Sort.ARROW, arrow.box), *arrow.ray(step))

    def next_to(self, token: Token, step: int) -> Token | None:
        """In reading order. None at either end of the page."""
        place = self.order.index(token) + step
        return self.order[place] if 0 <= place < len(self.order) else None


def rows(tokens: Sequence[Token]) -> list[list[Token]]:
    """From the top, each from the left. Two tokens are in one row if the taller spans the middle of the other."""
    spans = sorted((token.box.centre.imag, token.box.height / 2, index) for index, token in enumerate(tokens))
    pairs = [(one[2], other[2]) for one, other in combinations(spans, 2) if other[0] - one[0] < max(one[1], other[1])]
    found = connected([index for _, _, index in spans], pairs)
    return [sorted((tokens[index] for index in row), key=lambda token: token.box.centre.real) for row in found]
