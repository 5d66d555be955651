"""Which drawing something on a page stands with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from molgraph.locate.furniture import Furniture, crosses
from molgraph.locate.rect import Rect
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part

# Lengths are in units.
REACH = 5.0
_BY_AN_ARROW = 2.0
_LEADING = 0.7


class Sighting(NamedTuple):
    distance: float
    compound: Compound
    is_clear: bool
    """No text is in the way."""


def within_sight(box: Rect, compounds: Sequence[Compound], furniture: Furniture) -> list[Sighting]:
    """The compounds near a box that no rule, arrow or plus sign sets apart from it, nearest first."""
    found = []
    for compound in compounds:
        part = compound.parts[0]
        if part.box.gap(box) > REACH * compound.unit:
            continue
        if (distance := part.distance(box)) > REACH or _is_reagent(box, part, furniture):
            continue
        nearest = part.drawing.points[np.argmin(box.distances(part.drawing.points))]
        if any(crosses(line, box.centre, nearest) for line in furniture.lines):
            continue
        if not any(stands_between(plus, box, part.box) for plus in furniture.pluses):
            in_the_way = (text for text in furniture.texts if crosses(text, box.centre, nearest))
            found.append(Sighting(distance, compound, all((text & box).area for text in in_the_way)))
    return sorted(found, key=lambda sighting: sighting.distance)


def stands_between(sign: Rect, one: Rect, other: Rect) -> bool:
    """Whether a sign is in the gap between two boxes that stand side by side."""
    left, right = sorted((one, other))
    return left.x1 <= sign.centre.real <= right.x0 and bool((sign & Rect.union([one, other])).area)


def _is_reagent(box: Rect, part: Part, furniture: Furniture) -> bool:
    """Whether it, or its block of text, stands along a line that does not also pass the molecule as a rule would."""
    unit, block = part.drawing.unit, box
    column = box.grown(REACH * unit)
    for text in sorted(
        (text for text in furniture.phrases if text.x0 < column.x1 and column.x0 < text.x1), key=box.gap
    ):
        if (text & block).width > 0 and text.gap(block) < _LEADING * unit:
            block = Rect.union([block, text])

    def passes(line: Rect, point: complex) -> bool:
        return line.x0 < point.real < line.x1 if line.width > line.height else line.y0 < point.imag < line.y1

    return any(
        line.gap(block) < _BY_AN_ARROW * unit and passes(line, box.centre)
        for line in furniture.lines
        if not passes(line, part.box.centre) or max(line.width, line.height) < min(part.box.width, part.box.height)
    )
