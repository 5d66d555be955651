"""Groups the drawings of a scheme into reactions. A `step` is 1 for forwards and -1 for backwards."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

from molgraph.annotate.flow import Flow, Sort, Token
from molgraph.annotate.layout import Layout
from molgraph.annotate.signs import NEAR, PLUS_REACH, Signs
from molgraph.findings import NEXT_PAGE, NOT_READ, PREVIOUS_PAGE, Reaction, Scheme
from molgraph.grouping import connected
from molgraph.locate.rect import Rect
from molgraph.structure import Box

_IN_LINE, _WRAPPED, _DOUBTFUL = 0.99, 0.95, 0.6
"""How sure one side of a reaction is, by the way it was found."""

_OVERLAP = 0.12
_BEYOND = {step: Token(Sort.DRAWING, Rect(0, 0, 0, 0), page) for step, page in ((-1, PREVIOUS_PAGE), (1, NEXT_PAGE))}


class _Side(NamedTuple):
    tokens: list[Token]
    confidence: float


def find_scheme(page: Layout, as_displayed: Callable[[Rect], Box]) -> Scheme:
    signs = Signs(page)
    flow = signs.flow
    groups = {token: group for group in connected([*_BEYOND.values(), *flow.order], _sums(flow)) for token in group}

    def side(arrow: Token, step: int) -> _Side:
        end, confidence = _end(signs, arrow, step)
        return _Side(groups[end] if end and end.sort != Sort.PROSE else [], confidence)

    sides = {token: (side(token, -1), side(token, 1)) for token in flow.order if token.sort == Sort.ARROW}
    used = {token for both in sides.values() for one in both for token in one.tokens}
    reactions = []
    for token, (before, after) in sides.items():
        arrow, ends = signs.arrows[token], (_drawings(before.tokens), _drawings(after.tokens))
        if max(ends[0] + ends[1]) >= 0 and ends[0] != ends[1]:
            conditions = signs.conditions[arrow]
            sure = _confidence(flow, before, -1, used) * _confidence(flow, after, 1, used)
            texts, box = conditions.read(page.text), as_displayed(arrow.box)
            reactions.append(Reaction(*ends, conditions.reagents, *texts, arrow.kind, box, sure))
    first, last = (
        groups[token] if token.sort in (Sort.DRAWING, Sort.PLUS) else [] for token in (flow.order[0], flow.order[-1])
    )
    return Scheme(reactions, _drawings(first) if first else (), _drawings(last) if last else ())


def _drawings(tokens: list[Token]) -> tuple[int, ...]:
    found = [token.drawing for token in tokens if token.is_compound]
    return tuple(sorted(found, key=lambda index: index == NEXT_PAGE)) or (NOT_READ,)


def _end(signs: Signs, token: Token, step: int) -> tuple[Token | None, float]:
    """What an arrow points to or from. Of arrows with nothing between them, the first stands for all."""
    arrow, flow = signs.arrows[token], signs.flow
    found, confidence = flow.pointed_at(arrow, step), _IN_LINE
    if found is None or found.sort == Sort.PROSE:
        is_onwards = arrow.way.real + arrow.way.imag > 0.9
        found, confidence = (flow.next_to(token, step) or _BEYOND[step]) if is_onwards else None, _WRAPPED
    if found and found.sort == Sort.ARROW:
        is_further = step > 0 and flow.order.index(found) > flow.order.index(token)
        return _end(signs, found, step)[0] if is_further else None, _DOUBTFUL
    return found, confidence


def _confidence(flow: Flow, side: _Side, step: int, used: set[Token]) -> float:
    """A drawing of no reaction beyond a side may belong to it, as when a plus sign was missed."""
    beyond = (flow.next_to(token, step) for token in side.tokens if token.drawing >= 0)
    has_stray = any(token and token.sort == Sort.DRAWING and token not in used for token in beyond)
    return _DOUBTFUL if has_stray else side.confidence


def _sums(flow: Flow) -> Iterator[tuple[Token, Token]]:
    """Each plus sign with what it adds, text with the drawing before it, and the pieces of a split drawing."""
    for token in flow.order:
        if token.sort == Sort.PLUS:
            yield from ((token, other) for other in _addends(flow, token) if other.is_compound)
        elif token.sort == Sort.TEXT:  # It may begin or end in a plus sign.
            yield from ((token, other) for way in (-1, 1) if (other := _neighbour(flow, token, way, NEAR)))
    for one, other in combinations([token for token in flow.order if token.sort == Sort.DRAWING], 2):
        if (one.box & other.box).area > _OVERLAP * min(one.box.area, other.box.area):
            yield one, other


def _addends(flow: Flow, plus: Token) -> list[Token]:
    left, right, over, under = (_neighbour(flow, plus, way, PLUS_REACH) for way in (-1, 1, -1j, 1j))
    if not left and not right:
        return [over, under] if over and under else []
    return [found or flow.next_to(plus, step) or _BEYOND[step] for found, step in ((left, -1), (right, 1))]


def _neighbour(flow: Flow, token: Token, way: complex, reach: float) -> Token | None:
    found = flow.in_line(token, token.box.centre, way)
    return found if found and found.is_compound and found.box.gap(token.box) < reach * flow.unit else None
