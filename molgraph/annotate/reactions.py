"""Groups the drawings of a scheme into reactions. A `step` is 1 for forwards and -1 for backwards."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from molgraph.annotate.flow import Flow, Sort, Token
from molgraph.annotate.layout import Layout
from molgraph.annotate.signs import NEAR, PLUS_REACH, TOUCHING, Signs
from molgraph.findings import NEXT_PAGE, NOT_READ, PREVIOUS_PAGE, Reaction, Scheme
from molgraph.grouping import connected
from molgraph.locate.rect import Rect
from molgraph.structure import Box

_IN_LINE, _WRAPPED, _DOUBTFUL = 0.99, 0.95, 0.6
"""How sure one side of a reaction is, by the way it was found."""

_BEYOND = {step: Token(Sort.DRAWING, Rect(0, 0, 0, 0), page) for step, page in ((-1, PREVIOUS_PAGE), (1, NEXT_PAGE))}


class _Side(NamedTuple):
    tokens: list[Token]
    confidence: float


def find_scheme(page: Layout, as_displayed: Callable[[Rect], Box]) -> Scheme:
    signs = Signs(page)
    steps = _Steps(signs)
    reactions: list[Reaction] = []
    for token, arrow in steps.arrows.items():
        before, after = steps.side(token, -1), steps.side(token, 1)
        ends = _drawings(before.tokens) or (NOT_READ,), _drawings(after.tokens) or (NOT_READ,)
        is_twin = any(ends == (one.reactants, one.products) for one in reactions)  # Two arrows for several steps.
        is_pointer = ends[0] == (NOT_READ,) and any(one.box.distances(arrow.tip) == 0 for one in after.tokens)
        if max(ends[0] + ends[1]) >= 0 and ends[0] != ends[1] and not is_twin and not is_pointer:
            conditions, sure = signs.conditions[arrow], before.confidence * after.confidence
            texts, box = conditions.read(page.text), as_displayed(arrow.box)
            reactions.append(Reaction(*ends, conditions.reagents(page.ink, page.unit), *texts, arrow.kind, box, sure))
    return Scheme(reactions, _drawings(steps.at_edge(-1)), _drawings(steps.at_edge(1)))


def _drawings(tokens: list[Token]) -> tuple[int, ...]:
    found = [token.drawing for token in tokens if token.is_compound]
    return tuple(sorted(found, key=lambda index: index == NEXT_PAGE))


class _Steps:
    def __init__(self, signs: Signs) -> None:
        self.flow = flow = signs.flow
        self.arrows = {token: signs.arrows[token] for token in flow.order if token.sort == Sort.ARROW}
        self._ends = {step: {token: self._end(token, step) for token in self.arrows} for step in (-1, 1)}
        pointed = {end for ends in self._ends.values() for end, _ in ends.values()}
        mixed = list(_side_by_side(flow, pointed))
        self._mixtures, self._sums = (_groups(flow, pairs) for pairs in (mixed, [*mixed, *_added(flow)]))
        self._used = {
            step: {token for end, _ in ends.values() if end for token in self._sums[end]}
            for step, ends in self._ends.items()
        }

    def side(self, arrow: Token, step: int) -> _Side:
        """In A to B + C to D, C is taken to be added for the second step, though it may be a product of the first."""
        end, confidence = self._ends[step][arrow]
        if end is None or end.sort == Sort.PROSE:
            return _Side([], confidence)
        tokens = self._sums[end]
        if step > 0 and end in self._used[-1] and tokens != self._mixtures[end]:
            return _Side(self._mixtures[end], _DOUBTFUL)
        is_unsigned = any(len(self._mixtures[token]) > 1 for token in tokens)
        return _Side(tokens, _DOUBTFUL if is_unsigned or self._has_stray(tokens, step) else confidence)

    def at_edge(self, step: int) -> list[Token]:
        """What begins (-1) or ends (1) the page. A row whose arrows point left is read from the right."""
        row = self.flow.rows[0 if step < 0 else -1][::-step]
        if any(self.arrows[token].way.real < -0.9 for token in row if token in self.arrows):
            row = row[::-1]
        return self._sums[row[0]] if row[0].sort in (Sort.DRAWING, Sort.PLUS) else []

    def _end(self, token: Token, step: int) -> tuple[Token | None, float]:
        """What an arrow points to or from. Of arrows with nothing between them, the first stands for all."""
        arrow, flow = self.arrows[token], self.flow
        found, confidence = flow.pointed_at(arrow, step), _IN_LINE
        if found is None or found.sort == Sort.PROSE:
            is_onwards = arrow.way.real + arrow.way.imag > 0.9
            found, confidence = (flow.next_to(token, step) or _BEYOND[step]) if is_onwards else None, _WRAPPED
        if found and found.sort == Sort.ARROW:
            is_further = step > 0 and flow.order.index(found) > flow.order.index(token)
            return self._end(found, step)[0] if is_further else None, _DOUBTFUL
        return found, confidence

    def _has_stray(self, side: list[Token], step: int) -> bool:
        """Whether a drawing of no reaction comes next, as when a plus sign at the end of a row was missed."""
        return any(
            other.sort == Sort.DRAWING
            and other.box.gap(token.box) < NEAR * self.flow.unit
            and all(other not in used for used in self._used.values())
            for token in side
            if token.drawing >= 0 and (other := self.flow.next_to(token, step))
        )


def _groups(flow: Flow, pairs: list[tuple[Token, Token]]) -> dict[Token, list[Token]]:
    return {token: group for group in connected([*_BEYOND.values(), *flow.order], pairs) for token in group}


def _side_by_side(flow: Flow, pointed: set[Token | None]) -> Iterator[tuple[Token, Token]]:
    """Compounds with no sign between them. If both have an arrow, one reaction may end there and another begin."""
    for row in flow.rows:
        for one, other in pairwise(row):
            reach = TOUCHING if {one, other} <= pointed else PLUS_REACH
            if one.is_compound and other.is_compound and one.box.gap(other.box) < reach * flow.unit:
                yield one, other


def _added(flow: Flow) -> Iterator[tuple[Token, Token]]:
    pluses = (token for token in flow.order if token.sort == Sort.PLUS)
    return ((plus, other) for plus in pluses for other in _addends(flow, plus) if other.is_compound)


def _addends(flow: Flow, plus: Token) -> list[Token]:
    def near(way: complex) -> Token | None:
        found = flow.in_line(plus, plus.box.centre, way)
        return found if found and found.is_compound and found.box.gap(plus.box) < PLUS_REACH * flow.unit else None

    left, right, over, under = map(near, (-1, 1, -1j, 1j))
    if not left and not right:
        return [over, under] if over and under else []
    return [found or flow.next_to(plus, step) or _BEYOND[step] for found, step in ((left, -1), (right, 1))]
